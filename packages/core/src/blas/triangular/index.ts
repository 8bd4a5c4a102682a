export { tbsv, tpsv, trsm, trsv } from "./routines.js";
