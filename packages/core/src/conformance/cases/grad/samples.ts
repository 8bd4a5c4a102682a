// Calls of the public functions, by name. The cases differentiate each, and miss no function.
import type * as library from "../../../index.js";
import type { GpuArray, Shape } from "../../../index.js";
import type { Differentiable } from "../../differences.js";

export type Sample = readonly [shapes: readonly Shape[], fn: Differentiable];

export type Samples<Owner = typeof library> = {
  readonly [Name in keyof Owner]?: readonly Sample[];
};

/** The samples are run in every float dtype, whose rules are the same. */
export type Floats = GpuArray<"float32">;

/** A function of arrays with these shapes, written as "2x3 3". A 0-d one is "-". */
export const of = (
  shapes: string,
  fn: (...arrays: Floats[]) => ReturnType<Differentiable>,
): Sample => [
  shapes.split(" ").map((shape) => (shape === "-" ? [] : shape.split("x").map(Number))),
  fn as Differentiable,
];

export const integers = (
  { device }: GpuArray,
  values: readonly number[],
  shape?: Shape,
): GpuArray<"int32"> => device.array(values, { dtype: "int32", shape });
