import { arithmeticCases } from "./arithmetic.js";
import { castCases } from "./casts.js";
import { cdistCases } from "./cdist.js";
import { elementwiseCases } from "./elementwise.js";
import { matmulCases } from "./matmul.js";
import { reductionCases } from "./reductions.js";
import { tracingCases } from "./tracing.js";
import { tensorCoreCases } from "./tensor-cores.js";

export const cases = [
  ...elementwiseCases,
  ...tracingCases,
  ...arithmeticCases,
  ...castCases,
  ...reductionCases,
  ...matmulCases,
  ...tensorCoreCases,
  ...cdistCases,
];
