import type { Case } from "./case.js";
import { arithmeticCases } from "./cases/arithmetic.js";
import { blasCases } from "./cases/blas.js";
import { castCases } from "./cases/casts.js";
import { creationCases } from "./cases/creation.js";
import { elementwiseCases } from "./cases/elementwise.js";
import { errorCases } from "./cases/errors.js";
import { mathsCases } from "./cases/maths.js";
import { memoryCases } from "./cases/memory.js";
import { pairwiseCases } from "./cases/pairwise.js";
import { reductionCases } from "./cases/reductions.js";
import { viewCases } from "./cases/views.js";

export const CASES: readonly Case[] = [
  ...creationCases,
  ...viewCases,
  ...memoryCases,
  ...errorCases,
  ...elementwiseCases,
  ...arithmeticCases,
  ...castCases,
  ...mathsCases,
  ...reductionCases,
  ...pairwiseCases,
  ...blasCases,
];
