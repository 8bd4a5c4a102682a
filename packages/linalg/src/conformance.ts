import type { ConformanceCase } from "@gpuarray/core/conformance";
import { answerCases } from "./conformance/answers.js";
import { failureCases } from "./conformance/failures.js";
import { gradientCases } from "./conformance/gradients.js";
import { residualCases } from "./conformance/residuals.js";
import { settingCases } from "./conformance/settings.js";

/** For the `cases` option of core's `ConformanceSuite`. */
export const cases: readonly ConformanceCase[] = [
  ...answerCases,
  ...failureCases,
  ...settingCases,
  ...residualCases,
  ...gradientCases,
];
