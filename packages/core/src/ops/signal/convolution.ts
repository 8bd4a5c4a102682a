import { checkArray, checkChoice, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import { isComplex } from "../../dtype/dtypes.js";
import { promote } from "../../dtype/promotion.js";
import { ShapeError, show } from "../../errors.js";
import { apartFrom, mapInto, passThrough } from "../../kernels/map.js";
import { resultArray } from "../../kernels/operands.js";
import { ZERO } from "../../kernels/product.js";
import { conj } from "../elementwise/parts.js";
import { flip } from "../shapes/views.js";
import { slideWindowInto } from "./sliding-window.js";

const MODES = ["full", "same", "valid"] as const;

/**
 * The results to keep: wherever the two arrays touch (`"full"`), the middle ones, in the first
 * array's shape (`"same"`), or those that need no padding (`"valid"`).
 */
export type ConvolutionMode = (typeof MODES)[number];

type Kind = "convolve2d" | "correlate2d";

/** The zeros before an axis of the image, and the number of results along it. */
function reach(
  kind: Kind,
  mode: ConvolutionMode,
  pixels: number,
  taps: number,
): [margin: number, length: number] {
  if (mode === "full") return [taps - 1, Math.max(0, pixels + taps - 1)];
  if (mode === "valid") return [0, pixels - taps + 1];
  // An even window has no middle, and SciPy's two functions lean opposite ways.
  return [Math.floor((kind === "convolve2d" ? taps : taps - 1) / 2), pixels];
}

const covers = (a: GpuArray, b: GpuArray): boolean =>
  a.shape.every((length, axis) => length >= b.shape[axis]);

/** The image and the weights that slide over it. In `"valid"` mode, the smaller array slides. */
function roles(kind: Kind, mode: ConvolutionMode, a: GpuArray, b: GpuArray): GpuArray[] {
  if (a.ndim !== 2 || b.ndim !== 2) {
    throw new ShapeError(
      `${kind}: expected two 2-D arrays, not shapes ${show(a.shape)} and ${show(b.shape)}.`,
    );
  }
  const weights = kind === "convolve2d" ? flip(b) : isComplex(b.dtype) ? conj(b) : b;
  if (mode !== "valid" || covers(a, b)) return [a, weights];
  if (covers(b, a)) return [flip(weights), flip(a)];
  throw new ShapeError(
    `${kind}: in "valid" mode one array must fit inside the other, but the shapes are ` +
      `${show(a.shape)} and ${show(b.shape)}. Use "same" or "full".`,
  );
}

function planConvolution(
  planner: Planner,
  kind: Kind,
  mode: ConvolutionMode,
  a: GpuArray,
  b: GpuArray,
  out: MaybeArray,
): GpuArray {
  const operands = roles(kind, mode, a, b);
  const axes = [0, 1].map((axis) =>
    reach(kind, mode, operands[0].shape[axis], operands[1].shape[axis]),
  );
  const shape = axes.map(([, length]) => length);
  const result = resultArray(planner, out, shape, promote(kind, a.dtype, b.dtype));
  if (a.size === 0 || b.size === 0) {
    mapInto(planner, passThrough, [ZERO], [result]);
  } else {
    const [image, weights] = operands.map((operand) => apartFrom(planner, operand, [result]));
    const margins = axes.map(([margin]) => margin);
    slideWindowInto(planner, image, weights, result, margins);
  }
  return result;
}

type Convolution = <A extends GpuArray, B extends GpuArray, Out extends MaybeArray = undefined>(
  a: A,
  b: B,
  options?: OutOption<Out> & { readonly mode?: ConvolutionMode },
) => Result<CommonOf<[A, B]>, Out>;

const convolution = (kind: Kind): Convolution =>
  ((a, b, options) => {
    const { mode = "full", out } = checkOptions(kind, options, ["mode", "out"]);
    return run(
      kind,
      planConvolution,
      kind,
      checkChoice(kind, "mode", mode, MODES),
      checkArray(kind, "a", a),
      checkArray(kind, "b", b),
      checkOut(kind, out),
    );
  }) as Convolution;

/** The convolution of two matrices, with zeros around `a`. `mode` is `"full"` by default. */
export const convolve2d = convolution("convolve2d");

/** Slides `b`, conjugated but not flipped, over `a`. The options are those of `convolve2d`. */
export const correlate2d = convolution("correlate2d");
