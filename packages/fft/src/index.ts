export type { FftnOptions, FftOptions, Norm } from "./arguments.js";
export type { Computed, Spectral } from "./dtypes.js";
export * from "./functions.js";
export { fftconvolve, nextFastLen } from "./convolution.js";
export { fftfreq, fftshift, ifftshift, rfftfreq } from "./frequencies.js";
