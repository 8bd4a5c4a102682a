// Images to columns of patches, and back. Both directions gather, so neither needs atomics.
import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { Positions } from "../../api/launch.js";
import { workingOf } from "../../dtype/promotion.js";
import { ShapeError, show } from "../../errors.js";
import { loop, variable, when } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import type { Value } from "../../ir/value.js";
import { apartFrom, mapInto, type Compute } from "../../kernels/map.js";
import { applyScaling, scaling } from "../../kernels/product.js";
import { sizeOf, type Shape } from "../../layout/shape.js";
import {
  batchOf,
  checkUpdate,
  commonDType,
  updateTarget,
  type BlasDType,
  type Update,
  type UpdateOptions,
} from "../arguments.js";
import {
  ANY_IMAGE,
  checkPerAxis,
  checkSliding,
  paddedPixel,
  WINDOW_OPTIONS,
  windowOver,
  type PerAxis,
  type Sliding,
  type Window,
  type WindowOptions,
} from "./window.js";

const ramp = (shape: Shape, strides: Shape): Positions =>
  new Positions({ shape, strides, offset: 0 });

/** How far into `source` each channel starts, repeated along the `core` axes of a result. */
function channelStarts(source: GpuArray, ownRank: number, core: Shape): Positions {
  const [shape, strides] = [source.shape, source.strides].map((all) => all.slice(0, -ownRank));
  return ramp([...shape, ...core], [...strides, ...core.map(() => 0)]);
}

interface Gather {
  readonly source: GpuArray;
  readonly window: Window;
}

const gatherPixel: Compute<Gather> = ([channel, y, x], { source, window }) => [
  paddedPixel(source, source.locate([]).add(channel), [y, x], window.padding),
];

export function planIm2col(
  planner: Planner,
  image: GpuArray,
  kernel: Shape,
  sliding: Sliding,
  update: Update,
): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { image, out: update.out });
  const batch = batchOf(operation, "image", image, ANY_IMAGE);
  const [channels, ...size] = image.shape.slice(-3);
  const window = windowOver(operation, size, kernel, sliding);
  const { stops, stride, dilation } = window;
  const matrix = [channels * sizeOf(kernel), sizeOf(stops)];
  const out = updateTarget(planner, update, dtype, { image: batch }, matrix);

  const source = apartFrom(planner, image, [out]);
  const core = [...kernel, ...stops];
  const places = [
    channelStarts(source, 2, core),
    ramp(core, [dilation[0], 0, stride[0], 0]),
    ramp(core, [0, dilation[1], 0, stride[1]]),
  ];
  const patches = out.reshape([...out.shape.slice(0, -2), channels, ...core], { copy: false });
  mapInto(planner, gatherPixel, places, [patches], { source, window });
  return out;
}

export interface Im2colOptions<D extends BlasDType> extends WindowOptions {
  /** The window's height and width, in taps. */
  readonly kernel: PerAxis;
  readonly out?: GpuArray<D>;
}

/**
 * Lays out each patch of an image `[..., c, h, w]` as a column of `[..., c · kh · kw, oh · ow]`.
 * Row `(c, i, j)` of column `(y, x)` is the pixel of channel `c` at
 * `(y, x) · stride + (i, j) · dilation - padding`, or 0 outside the image. The window stops
 * `oh = ⌊(h + 2 · padding - dilation · (kh - 1) - 1) / stride⌋ + 1` times going down; `ow` is alike.
 */
export function im2col<D extends BlasDType>(
  image: GpuArray<D>,
  options: Im2colOptions<D>,
): GpuArray<D> {
  const checked = checkOptions("im2col", options, ["kernel", ...WINDOW_OPTIONS, "out"]);
  return run(
    "im2col",
    planIm2col,
    checkArray("im2col", "image", image),
    checkPerAxis("im2col", "kernel", checked.kernel, 1),
    checkSliding("im2col", checked),
    checkUpdate("im2col", checked),
  ) as GpuArray<D>;
}

/** Sums, in a fixed order, the cells of `[..., c, kh, kw, oh, ow]` that came from one pixel. */
const sumTaps: Compute<Gather> = ([channel, y, x, ...factors], { source, window }) => {
  const { kernel, stops, stride, padding, dilation } = window;
  const eachTap = (axis: number, at: Value, body: (tap: Value, stop: Value) => void): void =>
    loop(kernel[axis], (tap) => {
      const corner = at.add(padding[axis]).sub(tap.mul(dilation[axis]));
      const stop = corner.max(0).quot(stride[axis]);
      when(stop.mul(stride[axis]).eq(corner).and(stop.lt(stops[axis])), () => body(tap, stop));
    });
  const base = source.locate([]).add(channel);
  const total = variable(constant(0, workingOf(source.dtype)), "total");
  eachTap(0, y, (i, row) =>
    eachTap(1, x, (j, column) => {
      const position = source.advance(base, [i, j, row, column], source.geometry.rank - 4);
      total.set(total.get().add(source.load(position)));
    }),
  );
  return [applyScaling(total.get(), factors)];
};

export function planCol2im(
  planner: Planner,
  columns: GpuArray,
  size: Shape,
  kernel: Shape,
  sliding: Sliding,
  update: Update,
): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { columns, out: update.out });
  const window = windowOver(operation, size, kernel, sliding);
  const batch = batchOf(operation, "columns", columns, [undefined, sizeOf(window.stops)]);
  const channels = columns.shape[batch.length] / sizeOf(kernel);
  if (!Number.isInteger(channels)) {
    throw new ShapeError(
      `${operation}: columns has shape ${show(columns.shape)}, but a kernel of ${show(kernel)} ` +
        `needs a multiple of ${sizeOf(kernel)} rows.`,
    );
  }
  const out = updateTarget(planner, update, dtype, { columns: batch }, [channels, ...size]);

  const patches = [...batch, channels, ...kernel, ...window.stops];
  const source = apartFrom(planner, columns, [out]).reshape(patches);
  const places = [channelStarts(source, 4, size), ramp(size, [1, 0]), ramp(size, [0, 1])];
  const factors = scaling(update.alpha, update.beta, out);
  mapInto(planner, sumTaps, [...places, ...factors], [out], { source, window });
  return out;
}

export interface Col2imOptions<D extends BlasDType> extends WindowOptions, UpdateOptions<D> {
  /** The image's height and width. */
  readonly size: PerAxis;
  /** The window's height and width, in taps. */
  readonly kernel: PerAxis;
}

/**
 * The adjoint of `im2col`: each pixel of `[..., c, h, w]` gets `alpha` times the sum of the cells
 * of `columns` that `im2col` would fill from it, plus `beta · out`. With `beta` 1 it accumulates,
 * as CLBlast's does. The order of each sum is fixed, so results repeat bit for bit.
 */
export function col2im<D extends BlasDType>(
  columns: GpuArray<D>,
  options: Col2imOptions<D>,
): GpuArray<D> {
  const names = ["size", "kernel", ...WINDOW_OPTIONS, "alpha", "beta", "out"] as const;
  const checked = checkOptions("col2im", options, names);
  return run(
    "col2im",
    planCol2im,
    checkArray("col2im", "columns", columns),
    checkPerAxis("col2im", "size", checked.size, 0),
    checkPerAxis("col2im", "kernel", checked.kernel, 1),
    checkSliding("col2im", checked),
    checkUpdate("col2im", checked),
  ) as GpuArray<D>;
}
