export { argmax, argmin, max, min } from "./extrema.js";
export { mean, sum } from "./sums.js";
