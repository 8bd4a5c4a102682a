// The public operations of a traced program, with their arguments and results.
import type { Planned } from "../api/context.js";
import { ScalarArgument } from "../api/launch.js";
import { writtenBy } from "../graph/nodes.js";
import { ArrayHandle, type Allocation } from "../runtime/memory.js";
import type { Logged } from "../runtime/planner.js";
import { describe, leavesIn, mapLeaves } from "../runtime/signature.js";
import { Trie } from "../runtime/trie.js";
import { parametersOf } from "./alias.js";

/** A call that wrote nothing but its results, and their versions then. */
interface PureCall {
  readonly result: Planned;
  readonly versions: readonly number[];
}

const allocationsIn = (value: unknown): Allocation[] =>
  leavesIn(value).flatMap((leaf) => (leaf instanceof ArrayHandle ? [leaf.allocation] : []));

/** Finds the calls that repeat an earlier one. Allocations have equal versions only if their contents are equal. */
export class CallHistory {
  readonly #versions = new Map<Allocation, number>();
  #calls = new Trie<PureCall>();
  #count = 0;

  find(operation: string, body: object, args: readonly unknown[]): Trie<PureCall> {
    const key = mapLeaves(args, (leaf) => {
      if (!(leaf instanceof ArrayHandle))
        return leaf instanceof ScalarArgument ? { scalar: leaf.value } : leaf;
      const { allocation, form, offset } = leaf;
      return { version: this.#versionOf(allocation), form, offset, as: parametersOf(leaf) };
    });
    const identities = [body];
    const text = describe([operation, key], identities);
    return identities.reduce<Trie<PureCall>>((at, own) => at.next(own), this.#calls).next(text);
  }

  /** What the same call gave before, if that is still as it was. */
  earlierResult({ value }: Trie<PureCall>): Planned | undefined {
    if (!value) return undefined;
    const isUnchanged = allocationsIn(value.result).every(
      (own, i) => this.#versionOf(own) === value.versions[i],
    );
    return isUnchanged ? value.result : undefined;
  }

  /** Runs `fn`, whose calls neither repeat others nor are repeated. */
  apart<T>(fn: () => T): T {
    const calls = this.#calls;
    this.#calls = new Trie();
    try {
      return fn();
    } finally {
      this.#calls = calls;
    }
  }

  noteCopy(copy: Allocation, original: Allocation): void {
    this.#versions.set(copy, this.#versionOf(original));
  }

  note(
    entry: Trie<PureCall>,
    args: readonly unknown[],
    result: Planned,
    logged: readonly Logged[],
  ): void {
    const given = new Set(allocationsIn(args));
    const written = logged.flatMap(writtenBy);
    for (const allocation of written) this.#versions.delete(allocation);
    const results = allocationsIn(result);
    if (results.length === 0 || [...written, ...results].some((own) => given.has(own))) return;
    entry.value = { result, versions: results.map((own) => this.#versionOf(own)) };
  }

  #versionOf(allocation: Allocation): number {
    const version = this.#versions.get(allocation) ?? this.#count++;
    this.#versions.set(allocation, version);
    return version;
  }
}
