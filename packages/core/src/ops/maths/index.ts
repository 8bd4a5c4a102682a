export * from "./division.js";
export * from "./exponential.js";
export * from "./hyperbolic.js";
export * from "./neighbour.js";
export * from "./roots.js";
export * from "./special.js";
export * from "./trigonometric.js";
