import type { ConformanceCase } from "@gpuarray/core/conformance";
import { fftconvolve } from "../index.js";

export const gradientCases: ConformanceCase[] = (["full", "same", "valid"] as const).map(
  (mode) => ({
    name: `fft: the gradients of fftconvolve agree with differences, in ${mode} mode`,
    tier: "full",
    needs: { reference: true },
    async run({ checkGradient }) {
      await checkGradient((a, b) => fftconvolve(a, b, { mode }), [[4], [7]], { order: 2 });
      await checkGradient((a, b) => fftconvolve(a, b, { mode }), [[], []]);
      await checkGradient(
        (a, b) => fftconvolve(a, b, { mode }),
        [
          [4, 5],
          [2, 3],
        ],
      );
      await checkGradient(
        (a, b) => fftconvolve(a, b, { mode, axes: 2 }),
        [
          [2, 1, 6],
          [1, 3, 2],
        ],
      );
    },
  }),
);
