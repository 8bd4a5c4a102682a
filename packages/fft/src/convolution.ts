import {
  ArgumentError,
  customVjp,
  flip,
  pad,
  resultType,
  ShapeError,
  zerosLike,
} from "@gpuarray/core";
import type { Axes, DType, GpuArray, Promote } from "@gpuarray/core";
import { checkArray, checkAxes, checkChoice } from "@gpuarray/core/library";
import { checkFlag, checkInteger, checkOptions, show, unbroadcast } from "@gpuarray/core/library";
import { checkSeveralAxes, type Request } from "./arguments.js";
import { computedOf, isComplex, partOf, type Computed } from "./dtypes.js";
import { nextProductOf } from "./integers.js";
import { scoped } from "./scope.js";
import { inverseRealTransform, realTransform, transform } from "./transforms.js";

/** The options of `fftconvolve`. */
export interface FftConvolveOptions {
  /**
   * The results to keep: wherever the two arrays touch (`"full"`, the default), the middle ones, in
   * the shape of `a` (`"same"`), or those that need no padding (`"valid"`).
   */
  readonly mode?: "full" | "same" | "valid";
  /** All of them by default. The others broadcast. */
  readonly axes?: Axes;
}

type Mode = NonNullable<FftConvolveOptions["mode"]>;

/**
 * The least length from `target` up whose transform is among the fastest: one with no prime factor
 * over 7. With `real`, it is even too, since only then does a real transform do half the work.
 */
export function nextFastLen(target: number, options?: { readonly real?: boolean }): number {
  checkInteger("nextFastLen", "target", target, 0);
  const { real = false } = checkOptions("nextFastLen", options, ["real"]);
  const unit = checkFlag("nextFastLen", "real", real) ? 2 : 1;
  return target <= 1 ? target : unit * nextProductOf([7, 5, 3, 2], Math.ceil(target / unit));
}

/** The product of the spectra, transformed back. It wraps around at the lengths `s`. */
function circular(a: GpuArray, b: GpuArray, axes: number[], s: number[]): GpuArray {
  const isReal = !isComplex(a.dtype) && !isComplex(b.dtype);
  const request = (x: GpuArray): Request => checkSeveralAxes("fftconvolve", x, { axes, s });
  const spectrumOf = (x: GpuArray): GpuArray =>
    isReal ? realTransform(request(x)) : transform("fft", request(x));
  using product = a.device.scope(() => spectrumOf(a).mul(spectrumOf(b)));
  return isReal ? inverseRealTransform(request(product)) : transform("ifft", request(product));
}

function checkOperands(a: GpuArray, b: GpuArray): void {
  if (a.device !== b.device) {
    throw new ArgumentError(
      "fftconvolve: the arrays are on different devices. Move one with await x.to(device).",
    );
  }
  if (a.ndim === b.ndim) return;
  throw new ShapeError(
    `fftconvolve: the shapes ${show(a.shape)} and ${show(b.shape)} must have the same number of ` +
      `axes. slice(null) adds one in front.`,
  );
}

/** The part of the full convolution that is kept along one axis. */
interface Window {
  readonly start: number;
  readonly stop: number;
  /** The shortest circular convolution that has it right. */
  readonly period: number;
}

function windowsFor(mode: Mode, a: GpuArray, b: GpuArray, axes: number[]): Window[] {
  const batch = a.shape.map((m, axis) => {
    const n = b.shape[axis];
    if (axes.includes(axis) || m === n || m === 1 || n === 1) return m === 1 ? n : m;
    throw new ShapeError(
      `fftconvolve: shapes ${show(a.shape)} and ${show(b.shape)} do not broadcast along axis ${axis}, which is not in axes.`,
    );
  });
  const covers = (x: GpuArray, y: GpuArray): boolean =>
    axes.every((axis) => x.shape[axis] >= y.shape[axis]);
  if (mode === "valid" && !covers(a, b) && !covers(b, a)) {
    throw new ShapeError(
      `fftconvolve: in "valid" mode one array must fit inside the other, but the shapes are ` +
        `${show(a.shape)} and ${show(b.shape)}. Use "same" or "full".`,
    );
  }
  return batch.map((across, axis) => {
    const [m, n] = [a.shape[axis], b.shape[axis]];
    const [full, valid] = axes.includes(axis) ? [m + n - 1, Math.abs(m - n) + 1] : [across, across];
    const length = m * n === 0 ? 0 : { full, same: m, valid }[mode];
    const start = Math.max(0, Math.floor((full - length) / 2));
    // What wraps around may land on the results before the window.
    return { start, stop: start + length, period: Math.max(m, n, full - start) };
  });
}

/** Along an axis where either has one element, the convolution is a broadcast product. */
const longAxes = (a: GpuArray, b: GpuArray, axes: number[]): number[] =>
  axes.filter((axis) => a.shape[axis] !== 1 && b.shape[axis] !== 1).sort((p, q) => p - q);

function convolved(a: GpuArray, b: GpuArray, mode: Mode, wanted: number[]): GpuArray {
  const axes = longAxes(a, b, wanted);
  const windows = windowsFor(mode, a, b, axes);
  const dtype = resultType(computedOf(a.dtype), computedOf(b.dtype));
  const shape = windows.map(({ start, stop }) => stop - start);
  if (shape.includes(0)) return a.device.empty(shape, { dtype });

  return scoped("fftconvolve", a.device, () => {
    const [x, y] = [a, b].map((own) =>
      partOf(own.dtype) === partOf(dtype) ? own : own.astype(resultType(own.dtype, partOf(dtype))),
    );
    const s = axes.map((axis) =>
      nextFastLen(windows[axis].period, { real: !isComplex(dtype) && axis === axes.at(-1) }),
    );
    const whole = axes.length > 0 ? circular(x, y, axes, s) : x.astype(dtype).mul(y.astype(dtype));
    return whole.slice(...windows.map(({ start, stop }) => ({ start, stop }))).copy();
  });
}

/** Each operand's cotangent is the correlation of that of the full convolution with the other one. */
function correlations(
  g: GpuArray,
  _: GpuArray,
  ...[a, b, mode, wanted]: Parameters<typeof convolved>
): [GpuArray, GpuArray] {
  if (g.size === 0) return [zerosLike(a), zerosLike(b)];
  const axes = longAxes(a, b, wanted);
  const full = windowsFor("full", a, b, axes);
  const cut = windowsFor(mode, a, b, axes).map(({ start, stop }, i) => [
    start,
    full[i].stop - stop,
  ]);
  const whole = g.ndim > 0 ? pad(g, cut) : g;
  const ofOne = (x: GpuArray, other: GpuArray): GpuArray =>
    unbroadcast(convolve(whole, flip(other, { axis: axes }), "valid", axes), x.shape);
  return [ofOne(a, b), ofOne(b, a)];
}

const convolve: typeof convolved = /* @__PURE__ */ customVjp(
  Object.defineProperty(convolved, "name", { value: "fftconvolve" }),
  correlations,
);

/** The convolution of two arrays with the same number of axes, by way of their transforms. */
export function fftconvolve<A extends DType, B extends DType>(
  a: GpuArray<A>,
  b: GpuArray<B>,
  options?: FftConvolveOptions,
): GpuArray<Promote<Computed<A>, Computed<B>>>;
export function fftconvolve(a: GpuArray, b: GpuArray, options?: FftConvolveOptions): GpuArray {
  checkOperands(checkArray("fftconvolve", "a", a), checkArray("fftconvolve", "b", b));
  const given = checkOptions("fftconvolve", options, ["mode", "axes"]);
  const { mode = "full" } = given;
  checkChoice("fftconvolve", "mode", mode, ["full", "same", "valid"]);
  return convolve(a, b, mode, checkAxes("fftconvolve", given.axes, a.ndim));
}
