export { defineConformanceTests, type TestFramework } from "./conformance/adapter.js";
export type { Tier } from "./conformance/case.js";
export type { CaseContext, ConformanceCase } from "./conformance/library-case.js";
export { ConformanceSuite, type CaseResult, type ConformanceOptions } from "./conformance/suite.js";
export {
  measureAccuracy,
  type Accuracy,
  type AccuracyOptions,
} from "./conformance/cases/maths/accuracy.js";
