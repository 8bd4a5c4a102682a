import type { ConformanceCase } from "@gpuarray/core/conformance";

/** For the `cases` option of core's `ConformanceSuite`. */
export const cases: readonly ConformanceCase[] = [];
