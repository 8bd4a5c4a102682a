// The group operations as users get them, for one value or a tuple.
import type { KernelBuilder } from "../../api/kernel-builder.js";
import { ArgumentError } from "../../errors.js";
import type { Builder } from "../../ir/builder.js";
import { toValue, widenTo } from "../../ir/coerce.js";
import { unwatched } from "../../ir/conditions.js";
import type { Combine } from "../../ir/group.js";
import { trace } from "../../ir/trace.js";
import type { Value, ValueLike } from "../../ir/value.js";
import { anyInGroup, reduceWholeGroup, scanWholeGroup } from "../../ir/whole-group.js";
import { checkFunction } from "../call.js";

const listOf = (given: unknown): Value[] => [given].flat().map((x) => toValue(x as ValueLike));

/** Converts between the form in which a user gave some values, and a list. */
class Tuple {
  readonly values: Value[];
  readonly #isList: boolean;

  constructor(given: unknown) {
    this.values = listOf(given).map((x) => x.astype(x.dtype));
    this.#isList = Array.isArray(given);
  }

  asGiven(values: Value[]): Value | Value[] {
    return this.#isList ? values : values[0];
  }

  /** Other values, once they are known to be as many, and in the same dtypes. */
  matching(name: string, given: unknown): Value[] {
    const others = listOf(given);
    if (others.length === this.values.length) {
      return others.map((x, i) => widenTo(x, this.values[i].dtype));
    }
    throw new ArgumentError(
      `${trace().emitter.operation}: ${name} has ${others.length} values, but each thread has ` +
        `${this.values.length} to combine.`,
    );
  }

  combiner(combine: unknown): Combine {
    checkFunction(trace().emitter.operation, "combine", combine);
    const merge = combine as (a: unknown, b: unknown) => unknown;
    return (a, b) =>
      this.matching("the result of combine", merge(this.asGiven(a), this.asGiven(b)));
  }
}

type GroupOperations = Pick<KernelBuilder, "groupReduce" | "groupScan" | "groupAny">;

export function groupOperations(k: Builder): GroupOperations {
  const groupReduce = (value: unknown, combine: unknown): unknown => {
    const tuple = new Tuple(value);
    return tuple.asGiven(
      unwatched(() => reduceWholeGroup(k, tuple.values, tuple.combiner(combine))),
    );
  };
  const groupScan = (value: unknown, combine: unknown, identity: unknown): unknown =>
    unwatched(() => {
      const tuple = new Tuple(value);
      const merge = tuple.combiner(combine);
      const neutral = tuple.matching("identity", identity);
      const { before, total } = scanWholeGroup(k, tuple.values, merge, neutral);
      return {
        exclusive: tuple.asGiven(before),
        inclusive: tuple.asGiven(merge(before, tuple.values)),
        total: tuple.asGiven(total),
      };
    });
  const groupAny = (condition: ValueLike): Value =>
    anyInGroup(k, toValue(condition).astype("bool"));
  return { groupReduce, groupScan, groupAny } as GroupOperations;
}
