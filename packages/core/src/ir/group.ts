// Operations in which all the threads of a group take part.
import type { Builder } from "./builder.js";
import { widenTo } from "./coerce.js";
import type { SharedArray } from "./shared.js";
import { trace } from "./trace.js";
import { Value, type ValueLike } from "./value.js";

/** Merges two tuples of values into one with the same dtypes. It must be associative. */
export type Combine = (a: Value[], b: Value[]) => Value[];

/** Which threads reduce together: `count` of them, `stride` apart. Both are powers of two. */
export interface Lanes {
  readonly count: number;
  readonly stride: number;
}

/** `select` for tuples. */
export const choose = (condition: Value, a: readonly Value[], b: readonly Value[]): Value[] =>
  a.map((x, i) => condition.select(x, b[i]));

function shuffle(x: Value, mask: number): Value {
  const { emitter } = trace();
  const parts = x.parts.map((value) => {
    const local = emitter.local("other", value.type);
    emitter.push({ kind: "shuffle", local, value, mask });
    return local;
  });
  return new Value(x.dtype, parts);
}

/**
 * Reduces a tuple over each set of lanes in a fixed tree, so that results repeat bit for bit.
 * `combine` must also commute. Only the first lane of each set gets the result.
 */
export function groupReduce(
  k: Builder,
  values: readonly Value[],
  combine: Combine,
  { count, stride }: Lanes = { count: k.groupSize, stride: 1 },
): Value[] {
  const merge: Combine = (a, b) => combine(a, b).map((x, i) => widenTo(x, values[i].dtype));
  const { subgroupSize } = trace().emitter.target;
  let result = [...values];
  let apart = stride;
  for (
    ;
    apart < count * stride && apart < subgroupSize && k.groupSize >= subgroupSize;
    apart *= 2
  ) {
    const others = result.map((x) => shuffle(x, apart));
    result = merge(result, others);
  }
  const span = count * stride;
  if (apart === span) return result;

  const slots = values.map(({ dtype }) => k.shared(dtype, k.groupSize, "partial"));
  const load = (thread: Value): Value[] => slots.map((slot) => slot.get(thread));
  const store = (tuple: Value[]): void => slots.forEach((slot, i) => slot.set(k.thread, tuple[i]));
  store(result);
  k.barrier();
  // Two levels at a time halve the barriers, and keep the tree.
  for (let width = span; width > apart;) {
    const ways = width / apart >= 4 ? 4 : 2;
    width /= ways;
    const step = width;
    k.when(k.thread.and(span - 1).lt(step), () => {
      const pair = (i: number): Value[] =>
        merge(load(k.thread.add(i * step)), load(k.thread.add((i + 1) * step)));
      store(ways === 4 ? merge(pair(0), pair(2)) : pair(0));
    });
    k.barrier();
  }
  // Each thread loads the slot that only it stores to, so a loop can come round again safely.
  return load(k.thread);
}

/** Gives each thread the tuple of the thread whose number differs from its own in one bit. */
function exchanger(k: Builder, like: readonly Value[]): (tuple: Value[], bit: number) => Value[] {
  const { subgroupSize } = trace().emitter.target;
  let slots: SharedArray[] | undefined;
  return (tuple, bit) => {
    if (bit < subgroupSize && k.groupSize >= subgroupSize) return tuple.map((x) => shuffle(x, bit));
    slots ??= like.map(({ dtype }) => k.shared(dtype, k.groupSize, "exchanged"));
    slots.forEach((slot, i) => slot.set(k.thread, tuple[i]));
    k.barrier();
    const others = slots.map((slot) => slot.get(k.thread.xor(bit)));
    k.barrier();
    return others;
  };
}

/**
 * Scans a tuple over each set of `count` neighbouring threads, a power of two. `before` combines
 * the earlier threads' tuples, and `total` the whole set's. `combine` need not commute.
 */
export function groupScan(
  k: Builder,
  values: readonly Value[],
  combine: Combine,
  identity: readonly ValueLike[],
  count = k.groupSize,
): { before: Value[]; total: Value[] } {
  const typed = (tuple: readonly ValueLike[]): Value[] =>
    tuple.map((x, i) => widenTo(x, values[i].dtype));
  const exchange = exchanger(k, values);
  let [before, total] = [typed(identity), [...values]];
  for (let bit = 1; bit < count; bit *= 2) {
    const isUpper = k.thread.and(bit).ne(0);
    const others = exchange(total, bit);
    const [lower, upper] = [choose(isUpper, others, total), choose(isUpper, total, others)];
    before = choose(isUpper, typed(combine(lower, before)), before);
    total = typed(combine(lower, upper));
  }
  return { before, total };
}
