import type { ConformanceCase } from "@gpuarray/core/conformance";
import { constructionCases } from "./conformance/construction.js";
import { failureCases } from "./conformance/failures.js";
import { gradientCases } from "./conformance/gradients.js";
import { productCases } from "./conformance/products.js";
import { solverCases } from "./conformance/solvers.js";

/** For the `cases` option of core's `ConformanceSuite`. */
export const cases: readonly ConformanceCase[] = [
  ...productCases,
  ...constructionCases,
  ...failureCases,
  ...solverCases,
  ...gradientCases,
];
