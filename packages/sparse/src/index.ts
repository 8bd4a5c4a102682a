export { csr, fromCoo, fromDense } from "./creation.js";
export type { CsrMatrix } from "./matrix.js";
export { cg } from "./solvers/cg.js";
export type { Solution } from "./solvers/cycles.js";
export { gmres } from "./solvers/gmres.js";
export type { LinearOperator } from "./solvers/system.js";
