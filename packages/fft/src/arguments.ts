// The options of the transforms, and the checks on them.
import { ArgumentError, ShapeError, type Axes, type GpuArray } from "@gpuarray/core";
import { checkArray, checkAxes, checkAxis, checkChoice } from "@gpuarray/core/library";
import { checkInteger, checkOptions, show } from "@gpuarray/core/library";
import { range } from "./integers.js";

/** The direction that divides by the length. With `"ortho"`, each divides by its square root. */
export type Norm = "backward" | "ortho" | "forward";

export const NORMS: readonly Norm[] = ["backward", "ortho", "forward"];

/** The options of a transform along one axis. */
export interface FftOptions {
  /** The length of the transform. The input is cut, or padded with zeros, to fit it. */
  readonly n?: number;
  /** The last by default. */
  readonly axis?: number;
  /** `"backward"` by default. */
  readonly norm?: Norm;
}

/** The options of a transform along several axes. */
export interface FftnOptions {
  /** The length of the transform along each of `axes`, or -1 for that of the input. */
  readonly s?: readonly number[];
  /** By default the last two for the `2` forms. For the `n` forms, the last `s.length`, or all. */
  readonly axes?: Axes;
  /** `"backward"` by default. */
  readonly norm?: Norm;
}

/** A call, once it is checked. */
export interface Request {
  readonly operation: string;
  readonly x: GpuArray;
  readonly axes: readonly number[];
  /** Undefined where the input decides. */
  readonly lengths: readonly (number | undefined)[];
  readonly norm: Norm;
}

/** Kernels count along a line in 32 bits, and a chirp needs over twice the length. */
const LONGEST = 2 ** 29;

/** The length of a transform along `axis`. */
export function checkLength({ operation, x }: Request, axis: number, length: number): number {
  if (length >= 1 && length <= LONGEST) return length;
  throw new ShapeError(
    `${operation}: a transform's length must be from 1 to 2^29, but along axis ${axis} of shape ` +
      `${show(x.shape)} it would be ${Math.max(0, length)}. Give another as n or s.`,
  );
}

export function checkOneAxis(operation: string, given: unknown, options?: FftOptions): Request {
  const x = checkArray(operation, "x", given);
  const {
    n,
    axis = -1,
    norm = "backward",
  } = checkOptions(operation, options, ["n", "axis", "norm"]);
  return {
    operation,
    x,
    axes: [checkAxis(operation, axis, x.ndim)],
    lengths: [n === undefined ? n : checkInteger(operation, "n", n, 1)],
    norm: checkChoice(operation, "norm", norm, NORMS),
  };
}

/** Without `axes`, it takes the last `usual`, or else as many as `s` has lengths, or else all. */
export function checkSeveralAxes(
  operation: string,
  given: unknown,
  options?: FftnOptions,
  usual?: number,
): Request {
  const x = checkArray(operation, "x", given);
  const { s, axes, norm = "backward" } = checkOptions(operation, options, ["s", "axes", "norm"]);
  if (s !== undefined && !Array.isArray(s))
    throw new ArgumentError(`${operation}: s must be a list of lengths, not ${show(s)}.`);
  const count = usual ?? s?.length ?? x.ndim;
  const last = range(count).map((i) => i - count);
  const checked = checkAxes(operation, axes === undefined ? last : axes, x.ndim);
  if (s && s.length !== checked.length) {
    throw new ShapeError(
      `${operation}: s must have a length for each of the axes ${show(checked)}, not be ${show(s)}.`,
    );
  }
  const lengthAlong = (axis: number, i: number): number | undefined =>
    s && (s[i] === -1 ? x.shape[axis] : checkInteger(operation, "each length in s", s[i], 1));
  return {
    operation,
    x,
    axes: checked,
    lengths: checked.map(lengthAlong),
    norm: checkChoice(operation, "norm", norm, NORMS),
  };
}
