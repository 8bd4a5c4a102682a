export { gemm } from "./gemm.js";
export { her2k, herk, syr2k, syrk } from "./rank-k.js";
export { hemm, symm, trmm } from "./structured.js";
