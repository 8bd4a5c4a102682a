import { isPlainObject } from "../api/arguments.js";
import { ScalarArgument } from "../api/launch.js";
import { scalarClass } from "../dtype/scalars.js";
import { ArgumentError } from "../errors.js";
import { MAX_RUN } from "../layout/access.js";
import { ArrayHandle, type Memory } from "./memory.js";
import type { Operands, Plan } from "./plan.js";

/** A node in a trie of keys. Walking it costs far less than building one string would. */
export class Entry {
  plan: Plan | undefined;
  /** The way last taken from here. A loop mostly takes it again, and so needs no hashing. */
  lastKey: unknown = NaN;
  last: Entry = this;
  next: Map<unknown, Entry> | undefined;
}

const [LIST, RECORD, SCALAR, ALIAS, END] = [[], [], [], [], []];

const MOST_ENTRIES = 100_000;

/** Far more than any operation's arguments nest. A list may even hold itself. */
const DEEPEST = 32;

/** Finds a call's plan by everything that the plan could depend on. */
export class PlanCache {
  #root = new Entry();
  #weight = 0;

  constructor(
    private readonly memory: Memory,
    private readonly narrowIndexLimit: number,
  ) {}

  /** Checks the arrays among `args`, and adds them and the scalars to `operands`. */
  find(operation: string, body: unknown, args: readonly unknown[], operands: Operands): Entry {
    if (this.#weight > MOST_ENTRIES) this.clear();
    return this.#walkAll(
      operation,
      this.#step(this.#step(this.#root, body), operation),
      args,
      operands,
      0,
    );
  }

  store(entry: Entry, plan: Plan): Plan {
    this.#weight += 4 * plan.steps.length;
    return (entry.plan = plan);
  }

  clear(): void {
    this.#root = new Entry();
    this.#weight = 0;
  }

  #step(entry: Entry, key: unknown): Entry {
    return entry.lastKey === key ? entry.last : this.#turn(entry, key);
  }

  #turn(entry: Entry, key: unknown): Entry {
    let next = (entry.next ??= new Map<unknown, Entry>()).get(key);
    if (!next) {
      entry.next.set(key, (next = new Entry()));
      this.#weight++;
    }
    entry.lastKey = key;
    return (entry.last = next);
  }

  #walkAll(
    operation: string,
    from: Entry,
    items: readonly unknown[],
    operands: Operands,
    depth: number,
  ): Entry {
    let entry = from;
    for (let i = 0; i < items.length; i++)
      entry = this.#walk(operation, entry, items[i], operands, depth);
    return entry;
  }

  #walk(operation: string, from: Entry, arg: unknown, operands: Operands, depth: number): Entry {
    if (typeof arg !== "object") return this.#step(from, arg);
    if (depth > DEEPEST) {
      throw new ArgumentError(
        `${operation}: an argument nests over ${DEEPEST} deep, or holds itself.`,
      );
    }
    if (Array.isArray(arg)) {
      return this.#step(
        this.#walkAll(operation, this.#step(from, LIST), arg, operands, depth + 1),
        END,
      );
    }
    if (arg instanceof ArrayHandle) {
      return this.#array(operation, from, arg as ArrayHandle, operands.arrays);
    }
    if (arg instanceof ScalarArgument) {
      const twin = operands.scalars.indexOf(arg);
      operands.scalars.push(arg);
      return this.#step(this.#step(from, SCALAR), scalarClass(arg.value) + 128 * (twin + 1));
    }
    if (!isPlainObject(arg)) return this.#step(from, arg);
    let entry = this.#step(from, RECORD);
    for (const key in arg)
      entry = this.#walk(operation, this.#step(entry, key), arg[key], operands, depth + 1);
    return this.#step(entry, END);
  }

  #array(operation: string, from: Entry, array: ArrayHandle, arrays: ArrayHandle[]): Entry {
    if (array.memory !== this.memory) {
      throw new ArgumentError(
        `${operation}: the arrays are on different devices. Move one with await x.to(device).`,
      );
    }
    array.checkAlive(operation);
    const { allocation, offset } = array;
    const isWide = allocation.length > this.narrowIndexLimit;
    // Of an offset, a plan may depend on its alignment, and on whether it is the buffer's start.
    const place = offset === 0 ? MAX_RUN : offset & (MAX_RUN - 1);
    let entry = this.#step(this.#step(from, array.form), 2 * place + (isWide ? 1 : 0));
    // Overlap depends on how far apart views of one allocation are, but not on where they are.
    let alias = 0;
    while (alias < arrays.length && arrays[alias].allocation !== allocation) alias++;
    if (alias < arrays.length) {
      entry = this.#step(this.#step(this.#step(entry, ALIAS), alias), arrays.indexOf(array));
      entry = this.#step(entry, offset - arrays[alias].offset);
    }
    arrays.push(array);
    return entry;
  }
}
