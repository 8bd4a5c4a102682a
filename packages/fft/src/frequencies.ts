// The frequencies of a transform's terms, and their order.
import { ArgumentError, roll } from "@gpuarray/core";
import type { Axes, Device, DType, FloatDType, GpuArray } from "@gpuarray/core";
import { checkArray, checkAxes, checkChoice, checkInteger } from "@gpuarray/core/library";
import { checkOptions, show } from "@gpuarray/core/library";
import { scoped } from "./scope.js";

/** The options of `fftfreq` and `rfftfreq`. */
export interface FrequencyOptions<D extends FloatDType = FloatDType> {
  /** The spacing of the samples, 1 by default. Frequencies are in cycles for each of its units. */
  readonly d?: number;
  /** `"float32"` by default. */
  readonly dtype?: D;
}

function frequencies(
  operation: string,
  device: Device,
  n: number,
  options: FrequencyOptions | undefined,
  cycles: () => GpuArray,
): GpuArray {
  if (typeof (device as Partial<Device> | null)?.arange !== "function")
    throw new ArgumentError(`${operation}: expected a device, not ${show(device)}.`);
  checkInteger(operation, "n", n, 1);
  const { d = 1, dtype = "float32" } = checkOptions(operation, options, ["d", "dtype"]);
  checkChoice(operation, "dtype", dtype, ["float16", "float32", "float64"]);
  if (!Number.isFinite(d) || d === 0)
    throw new ArgumentError(
      `${operation}: d must be a finite number other than 0, not ${show(d)}.`,
    );
  return scoped(operation, device, () => {
    const out = cycles()
      .astype(dtype === "float64" ? dtype : "float32")
      .div(n * d);
    return out.dtype === dtype ? out : out.astype(dtype);
  });
}

/** The frequency of each term of an {@link fft} of length `n`: 0, the positive ones, and the negative. */
export function fftfreq<D extends FloatDType = "float32">(
  device: Device,
  n: number,
  options?: FrequencyOptions<D>,
): GpuArray<NoInfer<D>>;
export function fftfreq(device: Device, n: number, options?: FrequencyOptions): GpuArray {
  return frequencies("fftfreq", device, n, options, () =>
    ifftshift(device.arange(-Math.floor(n / 2), Math.ceil(n / 2), { dtype: "int32" })),
  );
}

/** The frequency of each term of an {@link rfft} of length `n`. */
export function rfftfreq<D extends FloatDType = "float32">(
  device: Device,
  n: number,
  options?: FrequencyOptions<D>,
): GpuArray<NoInfer<D>>;
export function rfftfreq(device: Device, n: number, options?: FrequencyOptions): GpuArray {
  return frequencies("rfftfreq", device, n, options, () =>
    device.arange(Math.floor(n / 2) + 1, { dtype: "int32" }),
  );
}

/** The option of `fftshift` and `ifftshift`. */
export interface ShiftOptions {
  /** All of them by default. */
  readonly axes?: Axes;
}

function shifted<D extends DType>(
  operation: string,
  sign: 1 | -1,
  x: GpuArray<D>,
  options?: ShiftOptions,
): GpuArray<D> {
  const { ndim, shape } = checkArray(operation, "x", x);
  const axis = checkAxes(operation, checkOptions(operation, options, ["axes"]).axes, ndim);
  const halves = axis.map((own) => sign * Math.floor(shape[own] / 2));
  return scoped(operation, x.device, () => roll(x, halves, { axis }));
}

/** A copy with the term of frequency 0 moved to the middle, so that the frequencies ascend. */
export function fftshift<D extends DType>(x: GpuArray<D>, options?: ShiftOptions): GpuArray<D> {
  return shifted("fftshift", 1, x, options);
}

/** The inverse of {@link fftshift}. The two differ for odd lengths. */
export function ifftshift<D extends DType>(x: GpuArray<D>, options?: ShiftOptions): GpuArray<D> {
  return shifted("ifftshift", -1, x, options);
}
