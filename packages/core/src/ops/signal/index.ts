export { convolve2d, correlate2d, type ConvolutionMode } from "./convolution.js";
