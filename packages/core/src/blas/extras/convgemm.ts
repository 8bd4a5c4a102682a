// Convolution as a matrix product, whose tiles are gathered straight from the image.
import { checkArray, checkOptions, run, viewOf } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Traced } from "../../api/launch.js";
import { unravel } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import { apartFrom, mapInto, passThrough } from "../../kernels/map.js";
import { stridedSource, tileInto } from "../../kernels/pairwise.js";
import { productFold, scaling } from "../../kernels/product.js";
import { RUN, type Panel, type Stored } from "../../kernels/panel.js";
import { range, sizeOf } from "../../layout/shape.js";
import { reshaped } from "../../layout/strides.js";
import {
  batchOf,
  checkUpdate,
  commonDType,
  updateTarget,
  type BlasDType,
  type Update,
  type UpdateOptions,
} from "../arguments.js";
import { alphaOfSum } from "../factors.js";
import {
  ANY_IMAGE,
  checkSliding,
  paddedPixel,
  WINDOW_OPTIONS,
  windowOver,
  type Sliding,
  type Window,
  type WindowOptions,
} from "./window.js";

/** What `im2col` would give, transposed: a row for each stop, and a depth for each tap. */
function openPatches({ tensor, base }: Stored, window: Traced<Window>): Panel {
  const { kernel, stops, stride, padding, dilation } = window;
  const coordinatesOf = (flat: Value, lengths: readonly Value[]): Value[] =>
    unravel(flat.min(lengths.reduce((count, length) => count.mul(length)).sub(1)), lengths);
  return {
    dtype: tensor.dtype,
    adjacent: "row",
    run(row, depth) {
      const [channel, ...tap] = coordinatesOf(depth, [tensor.length(-3), ...kernel]);
      const plane = base.add(channel.mul(tensor.stride(-3)));
      return range(RUN).map((i) => {
        const stop = coordinatesOf(row.add(i), stops);
        const at = stop.map((n, axis) => n.mul(stride[axis]).add(tap[axis].mul(dilation[axis])));
        return paddedPixel(tensor, plane, at, padding);
      });
    },
  };
}

export function planConvgemm(
  planner: Planner,
  image: GpuArray,
  kernels: GpuArray,
  sliding: Sliding,
  update: Update,
): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { image, kernels, out: update.out });
  const [channels, ...size] = image.shape.slice(-3);
  const batches = {
    image: batchOf(operation, "image", image, ANY_IMAGE),
    kernels: batchOf(operation, "kernels", kernels, [undefined, channels, undefined, undefined]),
  };
  const [count, , ...kernel] = kernels.shape.slice(-4);
  const window = windowOver(operation, size, kernel, sliding);
  const out = updateTarget(planner, update, dtype, batches, [count, ...window.stops]);

  const batch = out.shape.slice(0, -3);
  const depth = channels * sizeOf(kernel);
  const weights = apartFrom(planner, kernels, [out]).reshape([...batches.kernels, count, depth]);
  const pixels = apartFrom(planner, image, [out]).broadcastTo([...batch, channels, ...size]);
  const shape = [...batch, count, sizeOf(window.stops)];
  // Where strides cannot merge the rows of `out` into one axis, the product goes by a temporary.
  const merged = reshaped(out, shape);
  const product = merged ? viewOf(operation, out, merged) : planner.allocate(shape, dtype);
  tileInto(planner, productFold, {
    sources: [
      stridedSource(weights.broadcastTo([...batch, count, depth])),
      { array: pixels, settings: window, open: openPatches },
    ],
    depth,
    outputs: [product],
    extras: scaling(alphaOfSum(update.alpha, depth), update.beta, out).map((extra) =>
      extra === out ? out.reshape(shape) : extra,
    ),
  });
  if (!merged) mapInto(planner, passThrough, [product.reshape(out.shape)], [out]);
  return out;
}

export interface ConvgemmOptions<D extends BlasDType> extends WindowOptions, UpdateOptions<D> {}

/**
 * Slides kernels `[..., f, c, kh, kw]` over images `[..., c, h, w]` to give `[..., f, oh, ow]`:
 * `out = alpha · kernels · im2col(image) + beta · out`, without ever storing the columns. That is
 * cross-correlation, as in neural networks; to convolve, pass `kernels.slice("...", "::-1", "::-1")`.
 */
export function convgemm<D extends BlasDType>(
  image: GpuArray<D>,
  kernels: GpuArray<D>,
  options?: ConvgemmOptions<D>,
): GpuArray<D> {
  const checked = checkOptions("convgemm", options, [...WINDOW_OPTIONS, "alpha", "beta", "out"]);
  return run(
    "convgemm",
    planConvgemm,
    checkArray("convgemm", "image", image),
    checkArray("convgemm", "kernels", kernels),
    checkSliding("convgemm", checked),
    checkUpdate("convgemm", checked),
  ) as GpuArray<D>;
}
