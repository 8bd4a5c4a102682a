import { convolve2d, type GpuArray } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import { fftconvolve } from "../index.js";
import { caseOf, DOUBLE, FULL, QUICK, type Experiment } from "./experiment.js";

/** It takes three transforms, of at most this length. */
const LENGTH = 16 ** 3;

async function expectAs(
  e: Experiment,
  label: string,
  found: () => GpuArray,
  wanted: () => GpuArray,
): Promise<void> {
  const [got, expected] = [e.own(found), e.own(wanted)];
  e.assert(got.dtype === expected.dtype, `${label}: expected ${expected.dtype}, got ${got.dtype}`);
  await e.expectNear(label, got, await e.download(expected), LENGTH);
}

export const convolutionCases: ConformanceCase[] = [
  caseOf("fftconvolve multiplies polynomials", QUICK, async (e) => {
    const of = (...terms: number[]): GpuArray => e.device.array(terms);
    await expectAs(
      e,
      "full",
      () => fftconvolve(of(1, 2, 3), of(4, 5)),
      () => of(4, 13, 22, 15),
    );
  }),

  caseOf(
    "fftconvolve keeps SciPy's window in each mode, and broadcasts batches",
    FULL,
    async (e) => {
      const [a, b] = [e.random([2, 9, 9], "float32"), e.random([1, 4, 4], "float32")];
      for (const mode of ["full", "same", "valid"] as const) {
        const found = (): GpuArray => fftconvolve(a, b, { mode, axes: [1, 2] });
        await expectAs(e, mode, found, () => convolve2d(a, b, { mode }));
        const [small, large] = [b.slice(0), a.slice(0)];
        const swapped = (): GpuArray => fftconvolve(small, large, { mode });
        await expectAs(e, `${mode}, swapped`, swapped, () => convolve2d(small, large, { mode }));
      }
      const [column, row] = [a.slice(0, ":", ":1"), b.slice(0, ":1")];
      await expectAs(
        e,
        "outer",
        () => fftconvolve(column, row),
        () => column.mul(row),
      );
    },
  ),

  caseOf("fftconvolve works in the wider of its dtypes", DOUBLE, async (e) => {
    const [a, b] = [e.random([1, 7], "complex64"), e.random([1, 3], "float64")];
    await expectAs(
      e,
      "mixed",
      () => fftconvolve(a, b),
      () => convolve2d(a, b),
    );
  }),
];
