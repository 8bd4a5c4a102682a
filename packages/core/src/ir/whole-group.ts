// Reduces and scans over a group of any size. The faster ways of group.ts need a power of two.
import type { Builder } from "./builder.js";
import { choose, groupReduce, groupScan, type Combine } from "./group.js";
import { constant } from "./machine.js";
import { storeCells } from "./storage.js";
import { trace } from "./trace.js";
import { Value, type ValueLike } from "./value.js";

const isPowerOfTwo = (n: number): boolean => (n & (n - 1)) === 0;

/** Shared room for `length` tuples. */
class Slots {
  readonly #arrays;

  constructor(k: Builder, like: readonly Value[], length: number) {
    this.#arrays = like.map(({ dtype }) => k.shared(dtype, length, "slots"));
  }

  get(index: ValueLike): Value[] {
    return this.#arrays.map((array) => array.get(index));
  }

  set(index: ValueLike, tuple: readonly Value[]): void {
    this.#arrays.forEach((array, i) => array.set(index, tuple[i]));
  }
}

/** Gives every thread the tuple of one. The last barrier lets a loop come round again. */
function broadcast(k: Builder, values: Value[], from: number): Value[] {
  if (k.groupSize === 1) return values;
  const slots = new Slots(k, values, 1);
  k.when(k.thread.eq(from), () => slots.set(0, values));
  k.barrier();
  const result = slots.get(0);
  k.barrier();
  return result;
}

/** Hillis and Steele's scan. `previous` is the inclusive result of the thread before. */
function doubling(
  k: Builder,
  values: Value[],
  combine: Combine,
): { inclusive: Value[]; previous: () => Value[] } {
  const slots = new Slots(k, values, k.groupSize);
  let inclusive = values;
  const fromBehind = (distance: number): Value[] => {
    slots.set(k.thread, inclusive);
    k.barrier();
    const others = slots.get(k.thread.sub(distance).max(0));
    k.barrier();
    return others;
  };
  for (let distance = 1; distance < k.groupSize; distance *= 2) {
    const merged = combine(fromBehind(distance), inclusive);
    inclusive = choose(k.thread.ge(distance), merged, inclusive);
  }
  return { inclusive, previous: () => fromBehind(1) };
}

/** Every thread gets the same result. `combine` must commute, and keep the dtypes. */
export const reduceWholeGroup = (k: Builder, values: Value[], combine: Combine): Value[] =>
  isPowerOfTwo(k.groupSize)
    ? broadcast(k, groupReduce(k, values, combine), 0)
    : broadcast(k, doubling(k, values, combine).inclusive, k.groupSize - 1);

/** Whether a condition holds in any thread, as a value that a barrier may depend on. */
export function anyInGroup(k: Builder, condition: Value): Value {
  const { emitter } = trace();
  const [own, either]: [Value[], Combine] = [[condition.astype("uint32")], ([a], [b]) => [a.or(b)]];
  const [any] = (isPowerOfTwo(k.groupSize) ? groupReduce : reduceWholeGroup)(k, own, either);
  const [memory, index] = [emitter.shared("any", "uint32", 1), constant(0, "int32")];
  k.when(k.thread.eq(0), () => storeCells(memory, index, [any]));
  k.barrier();
  const local = emitter.local("any", "uint32");
  emitter.push({ kind: "load", locals: [local], memory, index: index.parts[0], isUniform: true });
  k.barrier();
  return new Value("uint32", [local]).ne(0);
}

/** As `groupScan`. `combine` must keep the dtypes, which `identity` has too. */
export function scanWholeGroup(
  k: Builder,
  values: Value[],
  combine: Combine,
  identity: Value[],
): { before: Value[]; total: Value[] } {
  if (isPowerOfTwo(k.groupSize)) return groupScan(k, values, combine, identity);
  const { inclusive, previous } = doubling(k, values, combine);
  return {
    before: choose(k.thread.eq(0), identity, previous()),
    total: broadcast(k, inclusive, k.groupSize - 1),
  };
}
