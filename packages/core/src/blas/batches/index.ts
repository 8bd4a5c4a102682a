export { axpyBatch, gemmBatch, gemvBatch, gerBatch } from "./routines.js";
