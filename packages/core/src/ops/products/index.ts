export { cross } from "./cross.js";
export { einsum } from "./einsum.js";
export { kron } from "./kron.js";
export { tensordot } from "./tensordot.js";
export { trace } from "./trace.js";
export { vecdot } from "./vecdot.js";
