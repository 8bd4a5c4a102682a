export * from "./arithmetic.js";
export * from "./comparison.js";
