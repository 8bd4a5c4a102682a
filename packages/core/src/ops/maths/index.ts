export * from "./exponential.js";
