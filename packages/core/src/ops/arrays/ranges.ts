// Evenly spaced numbers. float32 is computed in pairs of floats, so each element is rounded once.
import { checkDevice, checkFlag, checkInteger, checkOptions, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray } from "../../api/array.js";
import type { Context, Planner } from "../../api/context.js";
import type { Device } from "../../api/device.js";
import { Positions, ScalarArgument } from "../../api/launch.js";
import { checkDType, isInexact, type DType, type InexactDType } from "../../dtype/dtypes.js";
import { realOf } from "../../dtype/promotion.js";
import { checkFits } from "../../dtype/scalars.js";
import { ArgumentError, DTypeError, show } from "../../errors.js";
import { expExtended } from "../../ir/maths/exponential.js";
import { Extended } from "../../ir/maths/extended.js";
import type { Value } from "../../ir/value.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { contiguous } from "../../layout/strides.js";
import { empty, filled } from "./creation.js";

function planRange(
  planner: Planner,
  out: GpuArray,
  compute: Compute,
  scalars: readonly ScalarArgument[],
): void {
  mapInto(planner, compute, [new Positions(contiguous(out.shape)), ...scalars], [out]);
}

/** A new vector, of `compute` for each index and the same `numbers`. */
export function fillRange(
  operation: string,
  context: Context,
  count: number,
  dtype: DType,
  compute: Compute,
  numbers: readonly number[],
): GpuArray {
  const scalars = numbers.map((number) => new ScalarArgument(number));
  return filled(empty(operation, context, count, { dtype }), (out) =>
    run(operation, planRange, out, compute, scalars),
  );
}

function checkFinite(operation: string, values: readonly unknown[]): asserts values is number[] {
  if (values.every(Number.isFinite)) return;
  throw new ArgumentError(`${operation}: expected finite numbers, not ${show(values)}.`);
}

/** A number beyond float32 has no such pair, and would turn every element into NaN. */
export function inPairs(operation: string, numbers: readonly number[]): number[] {
  const pairs = numbers.flatMap((x) => [Math.fround(x), x - Math.fround(x)]);
  if (pairs.every(Number.isFinite)) return pairs;
  throw new DTypeError(`${operation}: ${show(numbers)} do not all fit in float32. Use float64.`);
}

const pair = (high: Value, low: Value): Extended =>
  new Extended(high.astype("float32"), low.astype("float32"));

const exactly = (index: Value): Extended =>
  Extended.sum(index.and(-4096).astype("float32"), index.and(4095).astype("float32"));

const integerSteps: Compute = ([i, start, step]) => [i.astype("int64").mul(step).add(start)];

const doubleSteps: Compute = ([i, start, step]) => [i.astype("float64").mul(step).add(start)];

const singleSteps: Compute = ([i, a, b, c, d]) => [exactly(i).mul(pair(c, d)).add(pair(a, b)).high];

export function arange(context: Context, args: readonly unknown[]): GpuArray {
  const hasOptions = args.length > 1 && typeof args.at(-1) !== "number";
  const options = hasOptions ? (args.at(-1) as DTypeOption | undefined) : undefined;
  const { dtype = "float32" } = checkOptions("arange", options, ["dtype"]);
  checkDType("arange", dtype);
  const bounds = hasOptions ? args.slice(0, -1) : args;
  checkFinite("arange", bounds);
  const [start, stop, step = 1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  if (step === 0 || bounds.length === 0 || bounds.length > 3) {
    throw new ArgumentError(
      `arange: expected [start,] stop[, step] with a step other than 0, not ${show(bounds)}.`,
    );
  }

  const count = Math.max(0, Math.ceil((stop - start) / step));
  const fill = (compute: Compute, numbers: number[]): GpuArray =>
    fillRange("arange", context, count, dtype, compute, numbers);
  if (realOf(dtype) === "float64") return fill(doubleSteps, [start, step]);
  if (isInexact(dtype)) return fill(singleSteps, inPairs("arange", [start, step]));
  for (const i of count > 0 ? [0, count - 1] : []) checkFits("arange", start + i * step, dtype);
  return fill(integerSteps, [start, step]);
}

const doubleBlend = ([i, intervals, start, stop, step]: Value[]): Value =>
  i.eq(intervals).select(stop, i.astype("float64").mul(step).add(start));

/** Weighing both ends keeps them exact, and the middle of a symmetric range zero. */
export function singleBlend([i, intervals, a, b, c, d]: Value[]): Extended {
  const n = intervals.astype(i.dtype);
  const [back, forth] = [n.sub(i), i].map((steps) => exactly(steps).div(exactly(n)));
  return back.mul(pair(a, b)).add(forth.mul(pair(c, d)));
}

const doubleLine: Compute = (values) => [doubleBlend(values)];
const singleLine: Compute = (values) => [singleBlend(values).high];
const doublePowers: Compute = (values) => [values[5].astype("float64").pow(doubleBlend(values))];
const singlePowers: Compute = (values) => [expExtended(singleBlend(values))];

export function checkFractional(operation: string, dtype: unknown): InexactDType {
  checkDType(operation, dtype);
  if (isInexact(dtype)) return dtype;
  throw new DTypeError(
    `${operation}: ${dtype} cannot hold fractions. Use a float dtype, and astype afterwards.`,
  );
}

/** `count` numbers from `start` to `stop`, or with a `base` those powers of it. */
function spaced(
  operation: string,
  context: Context,
  [start, stop, count]: readonly number[],
  { dtype = "float32", endpoint = true, base }: LogspaceOptions<DType>,
): GpuArray {
  checkFractional(operation, dtype);
  checkFinite(operation, [start, stop]);
  checkInteger(operation, "count", count, 0);
  const intervals = Math.max(1, checkFlag(operation, "endpoint", endpoint) ? count - 1 : count);
  const fill = (compute: Compute, numbers: number[]): GpuArray =>
    fillRange(operation, context, count, dtype, compute, [intervals, ...numbers]);
  if (realOf(dtype) === "float64") {
    const line = [start, stop, (stop - start) / intervals];
    return base ? fill(doublePowers, [...line, base]) : fill(doubleLine, line);
  }
  const ends = [start, stop].map((end) => (base ? end * Math.log(base) : end));
  return fill(base ? singlePowers : singleLine, inPairs(operation, ends));
}

export function linspace(
  context: Context,
  start: number,
  stop: number,
  count: number,
  options?: DTypeOption & { endpoint?: boolean },
): GpuArray {
  const checked = checkOptions("linspace", options, ["dtype", "endpoint"]);
  return spaced("linspace", context, [start, stop, count], checked);
}

export interface LogspaceOptions<D extends DType> extends DTypeOption<D> {
  /** A positive number; 10 by default. */
  readonly base?: number;
  /** `false` leaves out the last power. */
  readonly endpoint?: boolean;
}

/** `count` numbers from `base ** start` to `base ** stop`, each the same multiple of the one before. */
export function logspace<D extends InexactDType = "float32">(
  device: Device,
  start: number,
  stop: number,
  count: number,
  options?: LogspaceOptions<D>,
): GpuArray<NoInfer<D>> {
  const name = "logspace";
  const context = checkDevice(name, device);
  const { base = 10, ...rest } = checkOptions(name, options, ["base", "dtype", "endpoint"]);
  if (!Number.isFinite(base) || base <= 0)
    throw new ArgumentError(`${name}: base must be a positive number, not ${show(base)}.`);
  return spaced(name, context, [start, stop, count], { ...rest, base }) as GpuArray<D>;
}
