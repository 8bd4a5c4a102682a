import type { ConformanceCase } from "@gpuarray/core/conformance";
import { answerCases } from "./conformance/answers.js";
import { convolutionCases } from "./conformance/convolutions.js";
import { gradientCases } from "./conformance/gradients.js";
import { lengthCases } from "./conformance/lengths.js";
import { settingCases } from "./conformance/settings.js";

/** For the `cases` option of core's `ConformanceSuite`. */
export const cases: readonly ConformanceCase[] = [
  ...answerCases,
  ...lengthCases,
  ...settingCases,
  ...convolutionCases,
  ...gradientCases,
];
