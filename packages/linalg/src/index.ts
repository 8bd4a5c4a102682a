export { eigh, eigvalsh, qr, svd, svdvals } from "./decompositions.js";
export { det, slogdet } from "./determinants.js";
export type { Computed } from "./dtypes.js";
export { lstsq, matrixRank, pinv } from "./least-squares.js";
export { cond, matrixNorm } from "./norms.js";
export { expm, matrixPower } from "./powers.js";
export { LinAlgError } from "./routine.js";
export {
  choSolve,
  cholesky,
  inv,
  luFactor,
  luSolve,
  solve,
  solveTriangular,
  type LuFactors,
} from "./solves.js";
