export * from "./arithmetic.js";
export * from "./bitwise.js";
export * from "./classification.js";
export * from "./comparison.js";
export * from "./logic.js";
export * from "./parts.js";
export { ceil, floor, rint, round, trunc } from "./rounding.js";
export { clip, where } from "./selection.js";
export * from "./sign.js";
