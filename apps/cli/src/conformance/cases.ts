import type { ConformanceCase } from "@gpuarray/core/conformance";
import { cases as fft } from "@gpuarray/fft/conformance";
import { cases as linalg } from "@gpuarray/linalg/conformance";
import { cases as sparse } from "@gpuarray/sparse/conformance";

/** The libraries' conformance cases, which the command runs after core's. */
export const cases: readonly ConformanceCase[] = [...linalg, ...fft, ...sparse];
