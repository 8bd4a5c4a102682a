// Convolution and correlation of matrices, as in SciPy.
import { checkArray, checkChoice, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import { ScalarArgument } from "../../api/launch.js";
import { isComplex, type DType } from "../../dtype/dtypes.js";
import { promote } from "../../dtype/promotion.js";
import { isScalar, type Scalar } from "../../dtype/scalars.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { resultArray } from "../../kernels/operands.js";
import { broadcastShapes, checkShape, type Shape } from "../../layout/shape.js";
import { conj } from "../elementwise/parts.js";
import { planPad } from "../shapes/borders.js";
import { flip } from "../shapes/views.js";
import { slideWindowInto } from "./sliding-window.js";

export const MODES = ["full", "same", "valid"] as const;

/**
 * The results to keep: wherever the two arrays touch (`"full"`), the middle ones, in the first
 * array's shape (`"same"`), or those that need no padding (`"valid"`).
 */
export type ConvolutionMode = (typeof MODES)[number];

const BOUNDARIES = ["fill", "wrap", "symm"] as const;

const PAD_MODES = { fill: "constant", wrap: "wrap", symm: "symmetric" } as const;

export interface ConvolutionOptions<Out extends MaybeArray = MaybeArray> extends OutOption<Out> {
  /** `"full"` by default. */
  readonly mode?: ConvolutionMode;
  /** What lies around `a`: `fillvalue` (the default), its far side (`"wrap"`), or its mirror image (`"symm"`). */
  readonly boundary?: (typeof BOUNDARIES)[number];
  /** 0 by default. The result's dtype must hold it. */
  readonly fillvalue?: Scalar;
}

interface Settings extends Required<Pick<ConvolutionOptions, "mode" | "boundary">> {
  readonly fill: ScalarArgument;
}

/** The axes before the last `rank` of two operands, broadcast. */
export function batchOf(operation: string, a: GpuArray, b: GpuArray, rank: number): Shape {
  if (a.ndim >= rank && b.ndim >= rank)
    return broadcastShapes(operation, [a.shape.slice(0, -rank), b.shape.slice(0, -rank)]);
  throw new ShapeError(
    `${operation}: expected two ${rank}-D arrays or batches of them, not shapes ${show(a.shape)} ` +
      `and ${show(b.shape)}.`,
  );
}

type Kind = "convolve2d" | "correlate2d";

/** How far the window starts before an axis of the image, and the number of results along it. */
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

const PLANE = [-2, -1];

const covers = (a: GpuArray, b: GpuArray): boolean =>
  PLANE.every((axis) => a.shape[a.ndim + axis] >= b.shape[b.ndim + axis]);

const turned = (x: GpuArray): GpuArray => flip(x, { axis: PLANE });

/** The image and the weights that slide over it. In `"valid"` mode, the smaller array slides. */
function roles(kind: Kind, mode: ConvolutionMode, a: GpuArray, b: GpuArray): GpuArray[] {
  const weights = kind === "convolve2d" ? turned(b) : isComplex(b.dtype) ? conj(b) : b;
  if (mode !== "valid" || covers(a, b)) return [a, weights];
  if (covers(b, a)) return [turned(weights), turned(a)];
  throw new ShapeError(
    `${kind}: in "valid" mode one array must fit inside the other, but the shapes are ` +
      `${show(a.shape)} and ${show(b.shape)}. Use "same" or "full".`,
  );
}

/** A copy of each image in `dtype`, with as much border as a window of `taps` reaches. */
function bordered(
  planner: Planner,
  image: GpuArray,
  dtype: DType,
  margins: readonly number[],
  taps: Shape,
  { mode, boundary, fill }: Settings,
): GpuArray {
  const widths = [
    ...image.shape.slice(0, -2).map(() => [0, 0] as const),
    ...margins.map(
      (margin, i) => [margin, mode === "full" ? margin : taps[i] - 1 - margin] as const,
    ),
  ];
  const source = image.dtype === dtype ? image : image.astype(dtype);
  return planPad(planner, source, widths, PAD_MODES[boundary], fill);
}

function planConvolution(
  planner: Planner,
  kind: Kind,
  a: GpuArray,
  b: GpuArray,
  settings: Settings,
  out: MaybeArray,
): GpuArray {
  const { mode, boundary, fill } = settings;
  const batch = batchOf(kind, a, b, 2);
  const [image, weights] = roles(kind, mode, a, b);
  const [pixels, taps] = [image, weights].map(({ shape }) => shape.slice(-2));
  const axes = pixels.map((length, axis) => reach(kind, mode, length, taps[axis]));
  const shape = checkShape(kind, [...batch, ...axes.map(([, length]) => length)]);
  const dtype = promote(kind, a.dtype, b.dtype);
  const result = resultArray(planner, out, shape, dtype);
  // The kernel supplies zeros by itself.
  const isPadded = mode !== "valid" && (boundary === "fill" ? !fill.isZero : image.size > 0);
  if (result.size === 0 || weights.size === 0 || (image.size === 0 && !isPadded))
    return result.assign(0);

  const margins = axes.map(([margin]) => margin);
  const over = isPadded ? bordered(planner, image, dtype, margins, taps, settings) : image;
  slideWindowInto(planner, [over, weights, result], isPadded ? [0, 0] : margins);
  return result;
}

function checkSettings(kind: Kind, options: ConvolutionOptions): Settings {
  const { mode = "full", boundary = "fill", fillvalue = 0 } = options;
  checkChoice(kind, "mode", mode, MODES);
  checkChoice(kind, "boundary", boundary, BOUNDARIES);
  if (!isScalar(fillvalue))
    throw new ArgumentError(`${kind}: fillvalue must be a scalar, not ${show(fillvalue)}.`);
  if (boundary !== "fill" && options.fillvalue !== undefined) {
    throw new ArgumentError(
      `${kind}: boundary ${show(boundary)} has no use for fillvalue. Leave it out.`,
    );
  }
  return { mode, boundary, fill: new ScalarArgument(fillvalue) };
}

type Convolution = <A extends GpuArray, B extends GpuArray, Out extends MaybeArray = undefined>(
  a: A,
  b: B,
  options?: ConvolutionOptions<Out>,
) => Result<CommonOf<[A, B]>, Out>;

const convolution = (kind: Kind): Convolution =>
  ((a, b, options) => {
    const checked = checkOptions(kind, options, ["mode", "boundary", "fillvalue", "out"]);
    return run(
      kind,
      planConvolution,
      kind,
      checkArray(kind, "a", a),
      checkArray(kind, "b", b),
      checkSettings(kind, checked),
      checkOut(kind, checked.out),
    );
  }) as Convolution;

/** The convolution of two matrices, by default with zeros around `a`. Leading axes are batch axes, and broadcast. */
export const convolve2d = /* @__PURE__ */ convolution("convolve2d");

/** Slides `b`, conjugated but not flipped, over `a`. The options are those of `convolve2d`. */
export const correlate2d = /* @__PURE__ */ convolution("correlate2d");
