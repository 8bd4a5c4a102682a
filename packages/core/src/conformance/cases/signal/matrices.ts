import {
  ArgumentError,
  convolve2d,
  correlate2d,
  ShapeError,
  type ConvolutionMode,
  type DType,
  type Shape,
} from "../../../index.js";
import { exactly, sumsOf, type Bounded } from "../../bounds.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { broadcastShape, range, type HostArray } from "../../host-array.js";
import { ALL_DTYPES, conjugated, times } from "../../numbers.js";
import { VIEWS } from "../../placement.js";
import type { Trial } from "../../trial.js";

const FUNCTIONS = { convolve2d, correlate2d };
type Name = keyof typeof FUNCTIONS;
const NAMES = ["convolve2d", "correlate2d"] as const;
const MODES = ["full", "same", "valid"] as const;

/** Each mode is a part of the full result: where that part starts, and how long it is. */
function partOf(name: Name, mode: ConvolutionMode, n: number, k: number): [number, number] {
  if (mode === "full") return [0, n + k - 1];
  if (mode === "valid") return [Math.min(n, k) - 1, Math.abs(n - k) + 1];
  return [name === "convolve2d" ? (k - 1) >> 1 : k >> 1, n];
}

/** The index that each boundary puts in place of `i`, along an axis of length `n`. */
const BEYOND = {
  fill: (i: number) => i,
  wrap: (i: number, n: number) => (i + 100 * n) % n,
  symm: (i: number, n: number) => [...range(n), ...range(n).reverse()][(i + 100 * n) % (2 * n)],
};

interface Border {
  readonly boundary?: keyof typeof BEYOND;
  readonly fillvalue?: number;
}

function reference(
  name: Name,
  mode: ConvolutionMode,
  a: HostArray,
  b: HostArray,
  border: Border,
): Bounded {
  const { dtype } = b;
  const { boundary = "fill", fillvalue } = border;
  const [size, [height, width]] = [a, b].map(({ shape }) => shape.slice(-2));
  const [[top, rows], [left, columns]] = [height, width].map((taps, axis) =>
    partOf(name, mode, size[axis], taps),
  );
  const shape = [...broadcastShape([a, b].map((x) => x.shape.slice(0, -2))), rows, columns];
  return sumsOf(dtype, shape, (...at) =>
    range(height * width).flatMap((tap) => {
      const [batch, [y, x]] = [at.slice(0, -2), at.slice(-2)];
      const [i, j] = [Math.floor(tap / width), tap % width];
      const place = [top + y - i, left + x - j].map((own, axis) =>
        BEYOND[boundary](own, size[axis]),
      );
      const isInside = place.every((own, axis) => own >= 0 && own < size[axis]);
      const pixel = isInside ? a.at(...batch, ...place) : fillvalue;
      if (pixel === undefined) return [];
      const weight =
        name === "convolve2d"
          ? b.at(...batch, i, j)
          : conjugated(b.at(...batch, height - 1 - i, width - 1 - j));
      return [times(exactly(pixel, dtype), exactly(weight, dtype))];
    }),
  );
}

/** Checks one function and mode on random data in random views. The second dtype is the result's. */
async function check(
  t: Trial,
  [name, mode]: readonly [Name, ConvolutionMode],
  shapes: readonly Shape[],
  dtypes: readonly DType[] = ["float32", "float32"],
  border: Border = {},
): Promise<void> {
  const [a, b] = shapes.map((shape, i) => t.random.array(dtypes[i], shape));
  const views = range(3).map(() => t.random.pick(VIEWS));
  const { exact, ...tolerance } = reference(name, mode, a, b, border);
  const out = t.output(exact.dtype, exact.shape, views[2]);
  FUNCTIONS[name](t.array(a, views[0]), t.array(b, views[1]), { mode, ...border, out });
  await t.expect(out, exact, { ...tolerance, label: JSON.stringify([name, mode, shapes, views]) });
}

const VARIANTS = NAMES.flatMap((name) => MODES.map((mode) => [name, mode] as const));

// prettier-ignore
const SIZES: readonly (readonly Shape[])[] = [
  [[1, 1], [1, 1]],
  [[33, 35], [3, 3]],
  [[32, 64], [2, 4]],
  [[12, 19], [9, 17]],
  [[3, 2], [8, 10]],
];

export const matrixCases: Case[] = [
  ...underProfiles(["wide"], {
    name: "signal: every mode, across the edges of tiles and of blocks of weights",
    async run(t) {
      for (const shapes of SIZES) for (const variant of VARIANTS) await check(t, variant, shapes);
    },
  }),
  {
    name: "signal: random sizes and views",
    tier: "full",
    profile: "stress",
    async run(t) {
      for (let round = 0; round < 40; round++) {
        const variant = t.random.pick(VARIANTS);
        const image = range(2).map(() => t.random.integer(1, 24));
        const window = image.map((n) => t.random.integer(1, variant[1] === "valid" ? n + 1 : 20));
        await check(t, variant, [image, window]);
      }
    },
  },
  ...forDTypes(ALL_DTYPES, [], (dtype) => ({
    name: "signal: sums of products",
    profile: "gpu",
    async run(t) {
      const [large, small] = [
        [7, 11],
        [2, 9],
      ];
      for (const name of NAMES) {
        await check(t, [name, "same"], [large, small], [dtype, dtype]);
        await check(t, [name, "valid"], [small, large], [dtype, dtype]);
      }
    },
  })),
  {
    name: "signal: batches of images and of weights broadcast, within every boundary",
    tier: "full",
    profile: "stress",
    async run(t) {
      const borders: Border[] = [
        {},
        { fillvalue: 0.5 },
        { fillvalue: -2.5 },
        { boundary: "wrap" },
        { boundary: "symm" },
      ];
      for (const border of borders) {
        for (const variant of VARIANTS.filter(([, mode]) => mode !== "valid")) {
          // prettier-ignore
          await check(t, variant, [[2, 1, 2, 18], [3, 6, 4]], ["uint8", "float32"], border);
        }
      }
      // prettier-ignore
      await check(t, ["correlate2d", "valid"], [[4, 2, 3], [5, 5]]);
    },
  },
  {
    name: "signal: a uint8 image takes float32 weights",
    tier: "full",
    run: (t) =>
      check(
        t,
        ["convolve2d", "same"],
        [
          [9, 13],
          [3, 3],
        ],
        ["uint8", "float32"],
      ),
  },
  {
    name: "signal: even windows lean as in SciPy",
    profile: "gpu",
    async run(t) {
      const [x, w] = [t.device.array([[1, 2, 3, 4, 5]]), t.device.array([[1, 10, 100, 1000]])];
      await t.holds(correlate2d(x, w, { mode: "same" }), [[3210, 4321, 5432, 543, 54]]);
      await t.holds(convolve2d(x, w, { mode: "same" }), [[12, 123, 1234, 2345, 3450]]);
      await t.holds(correlate2d(w, x, { mode: "valid" }), [[5432, 4321]]);
      await t.holds(convolve2d(w, x), [[1, 12, 123, 1234, 2345, 3450, 4500, 5000]]);
    },
  },
  {
    name: "signal: NaN spreads no further than the window, and out may be the image",
    profile: "gpu",
    async run(t) {
      const x = t.device.array([[1, 2, 3, NaN, 5, 6, 7]]);
      correlate2d(x, t.device.array([[1, 1, 1]]), { mode: "same", out: x });
      await t.holds(x, [[3, 6, NaN, NaN, NaN, 18, 13]]);
    },
  },
  {
    name: "signal: empty arrays give zeros, and bad arguments are named",
    async run(t) {
      const [x, empty] = [t.device.empty([2, 3]), t.device.empty([0, 2])];
      await t.holds(convolve2d(x, empty), [[0, 0, 0, 0]]);
      t.equal(convolve2d(empty, x, { mode: "same" }).shape, [0, 2]);
      t.throws(ShapeError, /convolve2d: .*2-D.*\[3\]/, () => convolve2d(x, x.slice(0)));
      t.throws(ShapeError, /\[2, 3\] and \[3, 2\]/, () => correlate2d(x, x.T, { mode: "valid" }));
      t.throws(ShapeError, /out has shape/, () => convolve2d(x, x, { out: x }));
      t.throws(ArgumentError, /"wrap"/, () => convolve2d(x, x, { mode: "wrap" as never }));
      t.throws(ArgumentError, /no use for fillvalue/, () =>
        convolve2d(x, x, { boundary: "wrap", fillvalue: 1 }),
      );
    },
  },
];
