export { axpy, dot } from "./sums.js";
