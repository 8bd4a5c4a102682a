export { gbmv } from "./band.js";
export { gemv } from "./gemv.js";
