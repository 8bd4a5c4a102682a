// For cases in float32 whose answers are written out.
import type { GpuArray, Nested, Scalar } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import { caseFor, type Experiment } from "./experiment.js";

export const on = (e: Experiment, data: Nested<Scalar>): GpuArray =>
  e.own(e.device.array(data, { dtype: e.dtype }));

/** Each number is within a few roundings of its own size, or of `scale`. */
export async function expectValues(
  e: Experiment,
  label: string,
  array: GpuArray,
  expected: Nested<number>,
  scale = 0,
): Promise<void> {
  const [got, wanted] = [await e.own(array).toArray(), expected].map((x) =>
    JSON.stringify(x, (_, own) => (typeof own === "number" ? "" : own) as unknown),
  );
  const numbers = [...((await array.data()) as Float32Array)];
  const isNear = (x: number, i: number): boolean =>
    Object.is(numbers[i], x) ||
    Math.abs(numbers[i] - x) <=
      32 * e.epsilon * Math.max(scale, Number.isFinite(x) ? Math.abs(x) : 0);
  const isRight = got === wanted && ([expected] as number[][]).flat(4).every(isNear);
  e.assert(
    isRight,
    `${label}: expected ${String(expected)}, got ${numbers.join()} of shape ${array.shape.join("×")}`,
  );
}

export type ErrorClass = new (message: string) => Error;

export async function expectError(
  e: Experiment,
  kind: ErrorClass,
  pattern: RegExp,
  attempt: () => GpuArray,
): Promise<void> {
  const error = await (async () => e.own(attempt()).data())().then(
    () => "no error",
    (thrown: unknown) => thrown,
  );
  e.assert(
    error instanceof kind && pattern.test(error.message),
    `expected ${kind.name} matching ${String(pattern)}, got ${String(error)}`,
  );
  // A late error is also reported by the next wait for the device.
  await e.device.synchronize().catch(() => undefined);
}

export const single = (
  name: string,
  tier: "quick" | "full",
  run: (e: Experiment) => Promise<void>,
): ConformanceCase => caseFor(name, "float32", { tier }, run);
