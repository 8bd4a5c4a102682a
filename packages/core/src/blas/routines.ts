// Everything under `blas`.
export type { BlasDType, Coefficient, Transposition } from "./arguments.js";
export { gbmv } from "./band.js";
export { gemm, gemv } from "./general.js";
export { axpy, dot } from "./level1.js";
