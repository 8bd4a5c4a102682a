import { arithmeticCases } from "./arithmetic.js";
import { castCases } from "./casts.js";
import { elementwiseCases } from "./elementwise.js";
import { pairwiseCases } from "./pairwise.js";
import { reductionCases } from "./reductions.js";
import { tracingCases } from "./tracing.js";
import { walkCases } from "./walks.js";

export const cases = [
  ...elementwiseCases,
  ...walkCases,
  ...tracingCases,
  ...arithmeticCases,
  ...castCases,
  ...reductionCases,
  ...pairwiseCases,
];
