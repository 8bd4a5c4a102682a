import {
  convolve,
  correlate,
  ShapeError,
  type ConvolutionMode,
  type DType,
  type Shape,
} from "../../../index.js";
import { exactly, sumsOf } from "../../bounds.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { broadcastShape, range } from "../../host-array.js";
import { conjugated, times } from "../../numbers.js";
import { VIEWS } from "../../placement.js";
import type { Trial } from "../../trial.js";

/** Checks both functions on random data in random views. */
async function check(
  t: Trial,
  dtype: DType,
  mode: ConvolutionMode,
  shapes: Shape[],
): Promise<void> {
  const [a, b] = shapes.map((shape) => t.random.array(dtype, shape));
  const [n, k] = shapes.map((shape) => shape[shape.length - 1]);
  const length = { full: n + k - 1, same: Math.max(n, k), valid: Math.abs(n - k) + 1 }[mode];
  const shape = [...broadcastShape(shapes.map((own) => own.slice(0, -1))), length];
  for (const slide of [convolve, correlate]) {
    const isFlipped = slide === convolve;
    const first = (isFlipped || n >= k ? Math.floor : Math.ceil)((n + k - 1 - length) / 2);
    const { exact, ...tolerance } = sumsOf(dtype, shape, (...at) =>
      range(k).flatMap((j) => {
        const [batch, i] = [at.slice(0, -1), first + at[at.length - 1] - j];
        if (i < 0 || i >= n) return [];
        const weight = isFlipped ? b.at(...batch, j) : conjugated(b.at(...batch, k - 1 - j));
        return [times(exactly(a.at(...batch, i), dtype), exactly(weight, dtype))];
      }),
    );
    const [x, y] = [a, b].map((host) => t.array(host, t.random.pick(VIEWS)));
    const out = slide(x, y, { mode, out: t.output(dtype, shape, t.random.pick(VIEWS)) });
    await t.expect(out, exact, { ...tolerance, label: JSON.stringify([isFlipped, mode, shapes]) });
  }
}

// prettier-ignore
const SIZES: readonly Shape[][] = [
  [[1], [1]],
  [[300], [4]],
  [[2], [9]],
  [[2, 1, 11], [3, 5]],
  [[0, 4], [2]],
  [[290], [270]],
];

export const vectorCases: Case[] = [
  {
    name: "signal: vectors convolve as in NumPy, with no padding for NaN to meet",
    async run(t) {
      const [x, w] = [t.device.array([1, 2, 3, 4, 5]), t.device.array([1, 10, 100, 1000])];
      await t.holds(convolve(x, w), [1, 12, 123, 1234, 2345, 3450, 4500, 5000]);
      await t.holds(convolve(w, x, { mode: "same" }), [12, 123, 1234, 2345, 3450]);
      await t.holds(correlate(x, w), [4321, 5432]);
      await t.holds(correlate(x, w, { mode: "same" }), [2100, 3210, 4321, 5432, 543]);
      await t.holds(correlate(w, x, { mode: "same" }), [543, 5432, 4321, 3210, 2100]);
      await t.holds(convolve(x.slice(":2"), t.device.array([NaN, 1])), [NaN, NaN, 2]);
      t.throws(ShapeError, /convolve: neither .*empty/, () => convolve(x, x.slice(":0")));
      t.throws(ShapeError, /correlate: .*1-D.*\[\]/, () => correlate(x, x.slice(0)));
    },
  },
  ...underProfiles([], {
    name: "signal: vectors of any lengths, in batches and every mode",
    async run(t) {
      for (const shapes of SIZES)
        for (const mode of ["full", "same", "valid"] as const)
          await check(t, "float32", mode, shapes);
      await check(t, "float32", "valid", [[2, 5003], [5001]]);
    },
  }),
  ...forDTypes(["bool", "int8", "int64", "float16", "float64", "complex64"], [], (dtype) => ({
    name: "signal: vectors of short and long overlaps",
    profile: "gpu",
    async run(t) {
      await check(t, dtype, "same", [[4], [7]]);
      await check(t, dtype, "valid", [[101], [99]]);
    },
  })),
  {
    name: "signal: out may be the vector that is convolved",
    tier: "full",
    async run(t) {
      const x = t.device.array([1, 2, 3, 4]);
      await t.holds(convolve(x, t.device.ones(3), { mode: "same", out: x }), [3, 6, 9, 7]);
    },
  },
];
