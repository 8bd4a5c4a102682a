export {
  expandDims,
  flip,
  matrixTranspose,
  mayShareMemory,
  moveaxis,
  rot90,
  split,
  squeeze,
  swapaxes,
  unstack,
} from "./views.js";
export { pad, roll, type PadMode } from "./borders.js";
export { diag, diagonal, tril, triu } from "./diagonals.js";
export { broadcastArrays, meshgrid } from "./grids.js";
export { concatenate, stack } from "./joining.js";
export { matmul } from "./matmul.js";
export { outer } from "./outer.js";
export { ravel } from "./ravel.js";
export { repeat, tile } from "./repetition.js";
export { slidingWindowView } from "./sliding-windows.js";
