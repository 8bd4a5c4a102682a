// Variables, branches and loops. They run on the device; JavaScript's own run while tracing.
import type { DType } from "../dtype/dtypes.js";
import { ArgumentError } from "../errors.js";
import { commonDType, toDType, toValue, widenTo } from "./coerce.js";
import type { Local } from "./nodes.js";
import { trace } from "./trace.js";
import { Value, type ValueLike } from "./value.js";

/** A value that one thread can change, and so carry out of a branch or a loop. */
export class Variable<D extends DType = DType> {
  readonly dtype: D;
  readonly #locals: readonly Local[];
  readonly #isIndex: boolean;

  constructor(initial: Value<D>, name = "v") {
    this.dtype = initial.dtype;
    this.#isIndex = initial.isIndex && initial.parts[0].kind !== "constant";
    this.#locals = initial.parts.map((part) => trace().emitter.bind(name, part, true));
  }

  /** What it holds now. Later calls of `set` do not change the value returned. */
  get(): Value<D> {
    const parts = this.#locals.map((local) => trace().emitter.bind("t", local));
    return new Value(this.dtype, parts, this.#isIndex);
  }

  set(value: ValueLike): void {
    for (const [i, part] of widenTo(value, this.dtype).parts.entries()) {
      trace().emitter.assign(this.#locals[i], part);
    }
  }
}

export const variable = <D extends DType>(initial: Value<D>, name?: string): Variable<D> =>
  new Variable(initial, name);

/** Runs `body` if `condition` is true or not zero, else `otherwise`. */
export function when(condition: ValueLike, body: () => void, otherwise?: () => void): void {
  const { emitter } = trace();
  const [test] = toValue(condition).astype("bool").parts;
  if (test.kind === "constant") return test.value ? body() : otherwise?.();
  emitter.push({
    kind: "if",
    condition: test,
    body: emitter.block(body),
    otherwise: otherwise ? emitter.block(otherwise) : [],
  });
}

/** A loop's counter runs from `start` (0) while below `stop`, by a positive `step` (1). */
export interface LoopRange {
  readonly start?: ValueLike;
  readonly stop: ValueLike;
  readonly step?: ValueLike;
  /** Asks the compiler to lay this many iterations side by side. */
  readonly unroll?: number;
}

/** Leaves the loop that gave it out. */
export type Exit = () => void;

const openLoops: Exit[] = [];

function inLoop(body: (exit: Exit) => void): void {
  const exit: Exit = () => {
    const { emitter } = trace();
    if (openLoops.at(-1) !== exit) {
      throw new ArgumentError(`${emitter.operation}: only the innermost loop can be exited.`);
    }
    emitter.push({ kind: "break" });
  };
  openLoops.push(exit);
  try {
    body(exit);
  } finally {
    openLoops.pop();
  }
}

/** Runs `body` again and again until it calls `exit`. */
export function repeat(body: (exit: Exit) => void): void {
  const { emitter } = trace();
  emitter.push({ kind: "loop", body: emitter.block(() => inLoop(body)) });
}

/** Runs `body` for each integer in a range, or below a count. */
export function loop(
  range: LoopRange | Value | number,
  body: (i: Value, exit: Exit) => void,
): void {
  const bounds = typeof range === "number" || range instanceof Value ? { stop: range } : range;
  const { start = 0, stop, step = 1, unroll = 1 } = bounds;
  const traced = [start, stop, step].filter((bound) => bound instanceof Value);
  const dtype = traced.length > 0 ? commonDType(traced) : "int32";
  const [first, end, stride] = [start, stop, step].map((bound) => toDType(bound, dtype));

  if (first.parts.length > 1) {
    const counter = variable(first, "i");
    return repeat((exit) => {
      const i = counter.get();
      when(i.ge(end), exit);
      counter.set(i.add(stride));
      body(i, exit);
    });
  }
  const { emitter } = trace();
  const local = emitter.local("i", first.parts[0].type);
  const counter = new Value(dtype, [local], true);
  emitter.push({
    kind: "for",
    local,
    start: first.parts[0],
    stop: end.parts[0],
    step: stride.parts[0],
    unroll,
    body: emitter.block(() => inLoop((exit) => body(counter, exit)), local),
  });
}

/** `compute()` if `condition` holds, else `fallback`. Unlike with `select`, the work is skipped. */
export function computeIf(condition: Value, fallback: Value, compute: () => ValueLike): Value {
  const result = variable(fallback);
  when(condition, () => result.set(compute()));
  return result.get();
}

/** Traces `build` with leave to fuse each float product into the sum that it feeds, or without. */
export function contracting<T>(build: () => T, isAllowed = true): T {
  const { emitter } = trace();
  const before = emitter.contracts;
  emitter.contracts = isAllowed;
  const result = build();
  emitter.contracts = before;
  return result;
}
