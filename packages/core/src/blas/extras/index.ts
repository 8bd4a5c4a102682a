export { col2im, im2col } from "./columns.js";
export { convgemm } from "./convgemm.js";
export { had, omatcopy } from "./scaled.js";
