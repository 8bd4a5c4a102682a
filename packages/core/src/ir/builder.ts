import type { DType } from "../dtype/dtypes.js";
import { constant } from "./machine.js";
import { loop, repeat, variable, when } from "./control.js";
import { Emitter } from "./emitter.js";
import { lowering } from "./lower/lowering.js";
import type { Builtin, Kernel, Target } from "./nodes.js";
import { SharedArray } from "./shared.js";
import { trace, withTrace } from "./trace.js";
import { relaxBarriers } from "./fences.js";
import { checkUniformity } from "./uniformity.js";
import { Value } from "./value.js";

/** The dtype of sizes, strides and positions in a kernel. */
export type IndexDType = "int32" | "int64";

export const builtin = (name: Builtin["name"]): Value<"int32"> =>
  new Value("int32", [{ kind: "builtin", type: "int32", name }], true);

/** What a kernel's body is written with, beside the methods of its values. */
export class Builder {
  /** This thread's index in its group. */
  readonly thread: Value = builtin("thread");

  readonly variable = variable;
  readonly when = when;
  readonly loop = loop;
  readonly repeat = repeat;

  constructor(
    readonly groupSize: number,
    /** This group's index in the launch, in the dtype of positions. */
    readonly group: Value,
  ) {}

  /** This thread's index in the launch. */
  get globalThread(): Value {
    return this.group.mul(this.groupSize).add(this.thread);
  }

  /** A constant in the dtype of positions. */
  index(value: number): Value {
    return constant(value, this.group.dtype);
  }

  shared(dtype: DType, length: number, name?: string): SharedArray {
    return new SharedArray(dtype, length, name);
  }

  /** Asks the compiler to use so few registers that this many groups fit on one core. */
  leaveRoomFor(groups: number): void {
    trace().emitter.residentGroups = groups;
  }

  /** Waits for the whole group. Every thread must reach it, or tracing fails. */
  barrier(): void {
    trace().emitter.push({ kind: "barrier" });
  }
}

/** Runs `build` with a fresh emitter to trace into. */
export function tracing<T>(operation: string, target: Target, build: (emitter: Emitter) => T): T {
  const emitter = new Emitter(operation, target);
  return withTrace({ emitter, lowering, memo: new Map() }, () => build(emitter));
}

/** Traces `body` into a checked kernel that is ready to print. */
export function buildKernel(
  operation: string,
  name: string,
  target: Target,
  groupSize: number,
  body: () => void,
): Kernel {
  return tracing(operation, target, (emitter) => {
    body();
    const kernel = emitter.finish(name, groupSize);
    checkUniformity(operation, kernel);
    return relaxBarriers(kernel);
  });
}
