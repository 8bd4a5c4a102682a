// Everything under `blas`.
export type { BlasDType, Coefficient, Diag, Side, Transposition, Uplo } from "./arguments.js";
export * from "./level1/index.js";
export * from "./level2/index.js";
export * from "./level3/index.js";
export * from "./triangular/index.js";
export * from "./extras/index.js";
export * from "./batches/index.js";
