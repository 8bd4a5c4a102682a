// im2col, col2im and convgemm.
import { ArgumentError, blas, ShapeError } from "../../../index.js";
import { BLAS_DTYPES } from "../../blas-storage.js";
import { sumsOf } from "../../bounds.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { coordinatesOf, HostArray, range, sizeOf } from "../../host-array.js";
import { times, type Element } from "../../numbers.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";

type Float = blas.BlasDType;
type Pair = readonly [number, number];

interface Geometry {
  readonly channels: number;
  /** How many kernels `convgemm` gets. */
  readonly count: number;
  readonly size: Pair;
  readonly kernel: Pair;
  readonly sliding: { readonly stride?: Pair; readonly padding?: Pair; readonly dilation?: Pair };
}

const GEOMETRIES: readonly Geometry[] = [
  { channels: 1, count: 1, size: [1, 1], kernel: [1, 1], sliding: {} },
  { channels: 3, count: 17, size: [9, 7], kernel: [3, 3], sliding: { padding: [1, 1] } },
  {
    channels: 2,
    count: 3,
    size: [11, 13],
    kernel: [2, 3],
    sliding: { stride: [3, 2], padding: [0, 2], dilation: [2, 3] },
  },
  { channels: 5, count: 33, size: [4, 5], kernel: [4, 5], sliding: {} },
  {
    channels: 2,
    count: 5,
    size: [3, 2],
    kernel: [2, 1],
    sliding: { stride: [2, 4], padding: [4, 3] },
  },
  { channels: 2, count: 2, size: [0, 3], kernel: [2, 2], sliding: { padding: [1, 0] } },
  { channels: 0, count: 2, size: [3, 3], kernel: [2, 2], sliding: {} },
  { channels: 2, count: 0, size: [3, 3], kernel: [2, 2], sliding: {} },
];

const BATCH = 2;

/** A geometry worked out by stepping the window along, and not by the library's formula. */
class Patches {
  readonly stops: number[];
  /** For each row and column of the patch matrix, the channel and pixel that it shows, if any. */
  readonly #pixels: (number[] | undefined)[][];

  constructor(readonly geometry: Geometry) {
    const { channels, size, kernel, sliding } = geometry;
    const { stride = [1, 1], padding = [0, 0], dilation = [1, 1] } = sliding;
    const at = (axis: number, stop: number, tap: number): number =>
      stop * stride[axis] + tap * dilation[axis] - padding[axis];
    this.stops = size.map((length, axis) => {
      let count = 0;
      while (at(axis, count, kernel[axis] - 1) < length + padding[axis]) count++;
      return count;
    });
    this.#pixels = range(channels * sizeOf(kernel)).map((row) => {
      const [channel, ...tap] = coordinatesOf(row, [channels, ...kernel]);
      return range(sizeOf(this.stops)).map((column) => {
        const pixel = coordinatesOf(column, this.stops).map((n, axis) => at(axis, n, tap[axis]));
        return pixel.every((n, axis) => n >= 0 && n < size[axis]) ? [channel, ...pixel] : undefined;
      });
    });
  }

  get imageShape(): number[] {
    return [BATCH, this.geometry.channels, ...this.geometry.size];
  }

  get columnsShape(): number[] {
    return [BATCH, this.#pixels.length, sizeOf(this.stops)];
  }

  columnsOf(image: HostArray): HostArray {
    return HostArray.from(image.dtype, this.columnsShape, (b, row, column) => {
      const pixel = this.#pixels[row][column];
      return pixel ? image.at(b, ...pixel) : 0;
    });
  }

  /** The cells of one patch matrix that show a pixel. */
  cellsShowing(pixel: readonly number[]): number[][] {
    return this.#pixels.flatMap((line, row) =>
      line.flatMap((shown, column) =>
        shown?.every((n, i) => n === pixel[i]) ? [[row, column]] : [],
      ),
    );
  }
}

type Check = (t: Trial, dtype: Float, patches: Patches, view: ViewKind) => Promise<void>;

const labelOf = ({ geometry }: Patches): string => JSON.stringify(geometry);

const checkIm2col: Check = (t, dtype, patches, view) => {
  const { kernel, sliding } = patches.geometry;
  const image = t.random.array(dtype, patches.imageShape);
  const out = t.output(dtype, patches.columnsShape, view);
  blas.im2col(t.array<Float>(image, view), { kernel, ...sliding, out });
  return t.expect(out, patches.columnsOf(image), { label: labelOf(patches) });
};

const checkCol2im: Check = (t, dtype, patches, view) => {
  const { size, kernel, sliding } = patches.geometry;
  const [columns, before] = [patches.columnsShape, patches.imageShape].map((shape) =>
    t.random.array(dtype, shape),
  );
  const sums = sumsOf(dtype, before.shape, (b, ...pixel) => [
    before.at(b, ...pixel),
    ...patches.cellsShowing(pixel).map((cell) => times(0.5, columns.at(b, ...cell))),
  ]);
  const out = t.array<Float>(before, view);
  blas.col2im(t.array<Float>(columns, view), {
    size,
    kernel,
    ...sliding,
    alpha: 0.5,
    beta: 1,
    out,
  });
  return t.expect(out, sums.exact, { ...sums, label: labelOf(patches) });
};

const checkConvgemm: Check = (t, dtype, patches, view) => {
  const { channels, count, kernel, sliding } = patches.geometry;
  const [image, kernels, before] = [
    patches.imageShape,
    [count, channels, ...kernel],
    [BATCH, count, ...patches.stops],
  ].map((shape) => t.random.array(dtype, shape));
  const columns = patches.columnsOf(image);
  const depth = columns.shape[1];
  const sums = sumsOf(dtype, before.shape, (b, f, y, x): Element[] => [
    times(-0.5, before.at(b, f, y, x)),
    ...range(depth).map((p) =>
      times(2, times(kernels.values[f * depth + p], columns.at(b, p, y * patches.stops[1] + x))),
    ),
  ]);
  const [a, b, out] = [image, kernels, before].map((host) => t.array<Float>(host, view));
  blas.convgemm(a, b, { ...sliding, alpha: 2, beta: -0.5, out });
  return t.expect(out, sums.exact, { ...sums, label: labelOf(patches) });
};

function casesOf(behaviour: string, check: Check): Case[] {
  const over =
    (geometries: readonly Geometry[], dtype: Float, view: ViewKind): Case["run"] =>
    async (t) => {
      for (const geometry of geometries) await check(t, dtype, new Patches(geometry), view);
    };
  const name = `blas extras: ${behaviour}`;
  const one = GEOMETRIES.slice(2, 3);
  return [
    ...forDTypes(BLAS_DTYPES, ["float32"], (dtype) => ({
      name,
      run: over(one, dtype, "contiguous"),
    })),
    ...underProfiles([], {
      name: `${name}, in odd geometries`,
      run: over(GEOMETRIES, "float32", "offset"),
    }),
    ...VIEWS.slice(1).map((view): Case => ({
      name: `${name}, in ${view} views`,
      tier: "full",
      run: over(one, "float32", view),
    })),
  ];
}

export const windowCases: Case[] = [
  ...casesOf("im2col lays out patches", checkIm2col),
  ...casesOf("col2im sums the cells that show each pixel", checkCol2im),
  ...casesOf("convgemm multiplies kernels by patches", checkConvgemm),
  {
    name: "blas extras: windows work without out, in place and with a batch of kernels",
    tier: "full",
    async run(t) {
      const image = t.device.array([1, 2, 3], { shape: [1, 1, 3] });
      const columns = blas.im2col(image, { kernel: [1, 2] });
      await t.holds(columns.reshape(4), [1, 2, 2, 3]);
      await t.holds(blas.col2im(columns, { size: [1, 3], kernel: [1, 2] }), [[[1, 4, 3]]]);
      const kernels = t.device.array([1, 10, 100, 0, 1, 0], { shape: [2, 1, 1, 1, 3] });
      await t.holds(blas.convgemm(image, kernels).reshape(2), [321, 2]);
      blas.convgemm(image, kernels.slice(0), { padding: [0, 1], out: image });
      await t.holds(image, [[[210, 321, 32]]]);
    },
  },
  {
    name: "blas extras: convgemm stores no columns",
    tier: "full",
    async run(t) {
      const device = await t.open();
      const [image, kernels] = [device.ones([8, 64, 64]), device.ones([1, 8, 7, 7])];
      const sums = blas.convgemm(image, kernels);
      await t.expect(
        sums,
        HostArray.from("float32", [1, 58, 58], () => 8 * 7 * 7),
      );
      const { peak } = device.memory();
      t.assert(peak < 4 * image.size * 4, `${peak} bytes were in use at once`);
    },
  },
  {
    name: "blas extras: errors of windows name the routine and the argument",
    run(t) {
      const [image, kernels] = [t.device.empty([2, 4, 4]), t.device.empty([1, 3, 2, 2])];
      const columns = t.device.empty([5, 9]);
      t.throws(ArgumentError, /im2col: kernel/, () => blas.im2col(image, {} as never));
      t.throws(ArgumentError, /im2col: stride/, () => blas.im2col(image, { kernel: 1, stride: 0 }));
      t.throws(ArgumentError, /im2col: padding/, () =>
        blas.im2col(image, { kernel: 1, padding: [1] as never }),
      );
      t.throws(ShapeError, /im2col: .* fit/, () => blas.im2col(image, { kernel: 3, dilation: 2 }));
      t.throws(ShapeError, /im2col: image must/, () => blas.im2col(columns, { kernel: 1 }));
      t.throws(ShapeError, /col2im: .* multiple of 4/, () =>
        blas.col2im(columns, { size: 4, kernel: 2 }),
      );
      t.throws(ShapeError, /col2im: columns must/, () =>
        blas.col2im(columns, { size: 5, kernel: 2 }),
      );
      t.throws(ShapeError, /convgemm: kernels must have shape \[\.\.\., any, 2, any, any\]/, () =>
        blas.convgemm(image, kernels),
      );
    },
  },
];
