import { arithmeticCases } from "./arithmetic.js";
import { castCases } from "./casts.js";
import { elementwiseCases } from "./elementwise.js";
import { pairwiseCases } from "./pairwise.js";
import { reductionCases } from "./reductions.js";

export const cases = [
  ...elementwiseCases,
  ...arithmeticCases,
  ...castCases,
  ...reductionCases,
  ...pairwiseCases,
];
