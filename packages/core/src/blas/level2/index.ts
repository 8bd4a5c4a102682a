export { ger, gerc, geru } from "./outer.js";
export { gbmv, gemv, hbmv, hemv, hpmv, sbmv, spmv, symv, tbmv, tpmv, trmv } from "./products.js";
export { her, her2, hpr, hpr2, spr, spr2, syr, syr2 } from "./symmetric-updates.js";
