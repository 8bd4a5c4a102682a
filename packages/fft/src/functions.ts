// The public transforms.
import type { DType, GpuArray, RealOf } from "@gpuarray/core";
import { checkOneAxis, checkSeveralAxes, type FftnOptions, type FftOptions } from "./arguments.js";
import type { Computed, Spectral } from "./dtypes.js";
import { inverseRealTransform, realTransform, transform } from "./transforms.js";

/** The discrete Fourier transform along one axis: yₖ = Σⱼ xⱼ·exp(−2πi·jk/n). */
export function fft<D extends DType>(x: GpuArray<D>, options?: FftOptions): GpuArray<Spectral<D>>;
export function fft(x: GpuArray, options?: FftOptions): GpuArray {
  return transform("fft", checkOneAxis("fft", x, options));
}

/** The inverse of {@link fft}. */
export function ifft<D extends DType>(x: GpuArray<D>, options?: FftOptions): GpuArray<Spectral<D>>;
export function ifft(x: GpuArray, options?: FftOptions): GpuArray {
  return transform("ifft", checkOneAxis("ifft", x, options));
}

/** The first ⌊n/2⌋ + 1 terms of the {@link fft} of a real array. The rest would be their conjugates. */
export function rfft<D extends DType>(x: GpuArray<D>, options?: FftOptions): GpuArray<Spectral<D>>;
export function rfft(x: GpuArray, options?: FftOptions): GpuArray {
  return realTransform(checkOneAxis("rfft", x, options));
}

/** The inverse of {@link rfft}. From m terms it gives 2(m − 1) elements, so an odd length needs `n`. */
export function irfft<D extends DType>(
  x: GpuArray<D>,
  options?: FftOptions,
): GpuArray<RealOf<Computed<D>>>;
export function irfft(x: GpuArray, options?: FftOptions): GpuArray {
  return inverseRealTransform(checkOneAxis("irfft", x, options));
}

/** {@link fft} along the last two axes, or along `axes`. */
export function fft2<D extends DType>(x: GpuArray<D>, options?: FftnOptions): GpuArray<Spectral<D>>;
export function fft2(x: GpuArray, options?: FftnOptions): GpuArray {
  return transform("fft", checkSeveralAxes("fft2", x, options, 2));
}

/** The inverse of {@link fft2}. */
export function ifft2<D extends DType>(
  x: GpuArray<D>,
  options?: FftnOptions,
): GpuArray<Spectral<D>>;
export function ifft2(x: GpuArray, options?: FftnOptions): GpuArray {
  return transform("ifft", checkSeveralAxes("ifft2", x, options, 2));
}

/** {@link fft2} of a real array, with {@link rfft} along the last of the axes. */
export function rfft2<D extends DType>(
  x: GpuArray<D>,
  options?: FftnOptions,
): GpuArray<Spectral<D>>;
export function rfft2(x: GpuArray, options?: FftnOptions): GpuArray {
  return realTransform(checkSeveralAxes("rfft2", x, options, 2));
}

/** The inverse of {@link rfft2}. An odd length along the last of the axes needs `s`. */
export function irfft2<D extends DType>(
  x: GpuArray<D>,
  options?: FftnOptions,
): GpuArray<RealOf<Computed<D>>>;
export function irfft2(x: GpuArray, options?: FftnOptions): GpuArray {
  return inverseRealTransform(checkSeveralAxes("irfft2", x, options, 2));
}

/** {@link fft} along all axes, or along `axes`. */
export function fftn<D extends DType>(x: GpuArray<D>, options?: FftnOptions): GpuArray<Spectral<D>>;
export function fftn(x: GpuArray, options?: FftnOptions): GpuArray {
  return transform("fft", checkSeveralAxes("fftn", x, options));
}

/** The inverse of {@link fftn}. */
export function ifftn<D extends DType>(
  x: GpuArray<D>,
  options?: FftnOptions,
): GpuArray<Spectral<D>>;
export function ifftn(x: GpuArray, options?: FftnOptions): GpuArray {
  return transform("ifft", checkSeveralAxes("ifftn", x, options));
}

/** {@link fftn} of a real array, with {@link rfft} along the last of the axes. */
export function rfftn<D extends DType>(
  x: GpuArray<D>,
  options?: FftnOptions,
): GpuArray<Spectral<D>>;
export function rfftn(x: GpuArray, options?: FftnOptions): GpuArray {
  return realTransform(checkSeveralAxes("rfftn", x, options));
}

/** The inverse of {@link rfftn}. An odd length along the last of the axes needs `s`. */
export function irfftn<D extends DType>(
  x: GpuArray<D>,
  options?: FftnOptions,
): GpuArray<RealOf<Computed<D>>>;
export function irfftn(x: GpuArray, options?: FftnOptions): GpuArray {
  return inverseRealTransform(checkSeveralAxes("irfftn", x, options));
}

/** The discrete cosine transform of type 2 along one axis: yₖ = 2·Σⱼ xⱼ·cos(πk(2j + 1)/2n). */
export function dct<D extends DType>(x: GpuArray<D>, options?: FftOptions): GpuArray<Computed<D>>;
export function dct(x: GpuArray, options?: FftOptions): GpuArray {
  return transform("dct", checkOneAxis("dct", x, options));
}

/** The inverse of {@link dct}. */
export function idct<D extends DType>(x: GpuArray<D>, options?: FftOptions): GpuArray<Computed<D>>;
export function idct(x: GpuArray, options?: FftOptions): GpuArray {
  return transform("idct", checkOneAxis("idct", x, options));
}
