import { f16round } from "@petamoriken/float16";
import type { FloatDType } from "./dtypes.js";

/** The nearest number that each float dtype holds. */
export const ROUNDING: Readonly<Record<FloatDType, (x: number) => number>> = {
  float16: f16round,
  float32: Math.fround,
  float64: (x) => x,
};
