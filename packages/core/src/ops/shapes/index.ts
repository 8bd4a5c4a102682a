export { expandDims, flip, mayShareMemory, moveaxis, split, squeeze } from "./views.js";
export { pad, roll, type PadMode } from "./borders.js";
export { diagonal, tril, triu } from "./diagonals.js";
export { concatenate, stack } from "./joining.js";
export { matmul } from "./matmul.js";
export { outer } from "./outer.js";
export { repeat, tile } from "./repetition.js";
