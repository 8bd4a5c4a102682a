// The library's own builder as users get it. It checks what it is given, and hands out indices as
// data, whose arithmetic is defined even where it overflows or divides by zero.
import { checkInteger, checkOptions } from "../../api/arguments.js";
import type { KernelBuilder, ThreadPlace } from "../../api/kernel-builder.js";
import type { Complaint } from "../../api/launch.js";
import {
  integerRange,
  type IntegerDType,
  checkDType,
  isInteger,
  itemSize,
  type DType,
} from "../../dtype/dtypes.js";
import { ArgumentError, DTypeError } from "../../errors.js";
import type { Builder } from "../../ir/builder.js";
import { toValue } from "../../ir/coerce.js";
import { contracting, type Exit, type LoopRange } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import type { Grid } from "../../ir/nodes.js";
import { asData, unravel } from "../../ir/tensor.js";
import { trace } from "../../ir/trace.js";
import { Value, type ValueLike } from "../../ir/value.js";
import { checkFunction } from "../call.js";
import { sharedArray } from "./arrays.js";
import { BoundsChecks, type Bounds } from "./bounds.js";
import { groupOperations } from "./group-operations.js";

const operation = (): string => trace().emitter.operation;

/** A user's function, which must have done all its work by the time that it returns. */
export function synchronously<Args extends unknown[]>(
  name: string,
  fn: ((...args: Args) => unknown) | undefined,
): (...args: Args) => void {
  checkFunction(operation(), name, fn);
  return (...args) => {
    const returned = fn?.(...args);
    if (!(returned instanceof Promise)) return;
    // The rest of it will fail for want of a trace.
    returned.catch(() => undefined);
    throw new ArgumentError(`${operation()}: ${name} is traced, so it cannot be async.`);
  };
}

function placeOf(thread: Value, groupSize: number, group: Value, groups: Value): ThreadPlace {
  return {
    thread: asData(thread),
    groupSize,
    group: asData(group),
    groups: asData(groups),
    globalThread: asData(group.mul(groupSize).add(thread)),
    globalThreads: asData(groups.mul(groupSize)),
  };
}

function checkWhole(name: string, value: unknown, least?: number): ValueLike {
  if (!(value instanceof Value)) return checkInteger(operation(), name, value, least);
  const { dtype } = value as Value;
  // A narrow counter could never reach a bound just past its dtype's range.
  if (isInteger(dtype)) return (value as Value).astype(itemSize(dtype) < 4 ? "int32" : dtype);
  throw new DTypeError(`${operation()}: ${name} must be an integer, not ${dtype}. Use astype.`);
}

function checkRange(given: LoopRange | Value | number): LoopRange {
  const range = typeof given !== "object" || given instanceof Value ? { stop: given } : given;
  const {
    start = 0,
    stop,
    step = 1,
    unroll = 1,
  } = checkOptions(operation(), range, ["start", "stop", "step", "unroll"]);
  return {
    start: checkWhole("a loop's start", start),
    stop: checkWhole("a loop's stop", stop),
    step: checkWhole("a loop's step", step, 1),
    unroll: checkInteger(operation(), "a loop's unroll", unroll, 1),
  };
}

/** Whether the next step would take a counter past its dtype, from where it would come round again. */
function wouldOverflow(i: Value, { stop, step = 1 }: LoopRange): ValueLike {
  const [, most] = integerRange(i.dtype as IntegerDType);
  const isShort = typeof stop === "number" && typeof step === "number" && stop + step <= most;
  return !isShort && i.gt(constant(most, i.dtype).sub(step));
}

/** `groups` and `groupSize` are along x, y and z, which `k` has folded into one axis. */
export function createBuilder(
  k: Builder,
  groups: readonly Value[],
  groupSize: Grid,
  bounds: Bounds,
): KernelBuilder {
  const lengths = groupSize.map((length) => constant(length, "int32"));
  const threadAt = unravel(k.thread, lengths.toReversed()).reverse();
  const groupAt = unravel(k.group, groups.toReversed()).reverse();
  const [x, y, z] = groupSize.map((size, axis) =>
    placeOf(threadAt[axis], size, groupAt[axis], groups[axis]),
  );
  const allGroups = groups.reduce((product, count) => product.mul(count));

  return {
    ...placeOf(k.thread, k.groupSize, k.group, allGroups),
    ...groupOperations(k),
    x,
    y,
    z,
    constant(value, dtype) {
      checkDType(operation(), dtype);
      return asData(toValue(value).astype(dtype)) as Value<typeof dtype>;
    },
    variable(initial: ValueLike, dtype?: DType) {
      if (dtype === undefined && !(initial instanceof Value)) {
        throw new ArgumentError(
          `${operation()}: a variable that starts from a scalar needs a dtype: k.variable(0, "int32").`,
        );
      }
      const value = toValue(initial);
      return k.variable(asData(value.astype(dtype ?? value.dtype)));
    },
    mulAdd: (a, b, c) => contracting(() => toValue(a).mul(b).add(c)),
    when: (condition, body, otherwise) =>
      k.when(
        condition,
        synchronously("the body of when", body),
        otherwise === undefined ? undefined : synchronously("the other branch of when", otherwise),
      ),
    loop(range, body) {
      const [pass, checked] = [synchronously("the body of loop", body), checkRange(range)];
      k.loop(checked, (i: Value, exit: Exit) => {
        pass(asData(i), exit);
        if (bounds instanceof BoundsChecks && checked.step !== 1)
          k.when(wouldOverflow(i, checked), exit);
      });
    },
    repeat: (body) => k.repeat(synchronously("the body of repeat", body)),
    fail(error, detail = 0) {
      checkFunction(operation(), "the error of fail", error);
      const complaint: Complaint = (logged) => error(Number(logged));
      bounds.fail(complaint, toValue(checkWhole("the detail of fail", detail)).astype("int64"));
    },
    shared: (dtype: unknown, shape: unknown) => sharedArray(dtype, shape, bounds),
    barrier: () => trace().emitter.push({ kind: "barrier", ordersBuffers: true }),
  };
}
