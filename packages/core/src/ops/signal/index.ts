export { convolve2d, correlate2d, type ConvolutionMode } from "./convolution.js";
export { diff } from "./diff.js";
export { gradient } from "./gradient.js";
export { interp } from "./interp.js";
export { blackman, hamming, hanning } from "./tapers.js";
export { trapezoid } from "./trapezoid.js";
export { convolve, correlate } from "./vector-convolution.js";
