// Late errors. A kernel that meets a bad index writes its launch's serial number to a log on the
// device. On the host, each allocation knows which of those launches its contents came from.
import type { IndexChecker } from "../api/launch.js";
import type { Backend } from "../backend/contract.js";
import { IndexError } from "../errors.js";
import { when } from "../ir/control.js";
import { constant } from "../ir/machine.js";
import type { Storage } from "../ir/storage.js";
import { asIndex } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";

/** A set of checked launches: one launch, or the union of two sets. */
export interface Taint {
  /** The serial number of the latest launch in the set. */
  readonly newest: number;
  /** Dropped once the verdict is in. */
  parts?: readonly [Taint, Taint];
  /** The first failure in the set, or null if it has none. */
  verdict?: IndexError | null;
}

// The log, in uint32 words: the latest failed serial, the number of failures, then the entries.
const [LATEST, COUNT, HEADER] = [0, 1, 2];
/** The serial, the operation, the index in two words with its sign, and the length in two. */
const ENTRY = 7;
const CAPACITY = 255;
const LOG_BYTES = 7168;

/** The kernel's side of the log. `serial` counts from the last time that the log was read. */
export function indexChecker(log: Storage, serial: Value, operation: Value): IndexChecker {
  const at = (word: number): Value => constant(word, "int32");
  const words = (x: Value): Value[] => [x.astype("uint32"), x.astype("uint64").shr(32)];
  return {
    check(given, length) {
      const isNegative = given.lt(0);
      const isValid = given.lt(length).and(given.ge(length.neg()));
      when(isValid.not(), () => {
        when(log.update("max", at(LATEST), serial).lt(serial), () => {
          const slot = log.update("add", at(COUNT), 1).astype("int32");
          const entry = [serial, operation, ...words(given), isNegative, ...words(length)];
          when(slot.lt(CAPACITY), () => {
            entry.forEach((word, i) => log.store(slot.mul(ENTRY).add(HEADER + i), [word]));
          });
        });
      });
      const index = asIndex(isValid.select(given, 0), length);
      return {
        index: asIndex(isValid.and(isNegative).select(index.add(length), index), length),
        isValid,
      };
    },
  };
}

export class FaultLog {
  #buffer: unknown;
  readonly #operations: string[] = [];
  /** Serials up to these have been handed out, asked for from the device, and heard back about. */
  #issued = 0;
  #requested = 0;
  #known = 0;
  #reading = Promise.resolve();
  readonly #failures: { first: number; last: number; error: IndexError }[] = [];
  #reported = 0;

  constructor(private readonly backend: Backend) {}

  get buffer(): unknown {
    if (this.#buffer === undefined) {
      this.#buffer = this.backend.allocate(LOG_BYTES);
      this.#clear();
    }
    return this.#buffer;
  }

  /** The number by which a kernel names an operation in the log. */
  codeOf(operation: string): number {
    const known = this.#operations.indexOf(operation);
    return known >= 0 ? known : this.#operations.push(operation) - 1;
  }

  /** The serial that the next checked launch is to log. */
  get nextSerial(): number {
    return this.#issued + 1 - this.#requested;
  }

  /** Notes that a checked launch was queued. */
  issue(): Taint {
    return { newest: ++this.#issued };
  }

  union(first: Taint | undefined, second: Taint | undefined): Taint | undefined {
    const [a, b] = [this.#unlessClean(first), this.#unlessClean(second)];
    if (!a || !b || a === b) return a ?? b;
    if (a.parts?.includes(b)) return a;
    if (b.parts?.includes(a)) return b;
    return { newest: Math.max(a.newest, b.newest), parts: [a, b] };
  }

  /** Rejects if one of the launches failed. */
  async check(taint: Taint): Promise<void> {
    if (taint.newest > this.#known) await this.#read();
    const error = this.#verdict(taint);
    if (error) throw error;
  }

  /** Rejects with the oldest failure that it has not yet rejected with. */
  async reportNext(): Promise<void> {
    if (this.#issued > this.#known) await this.#read();
    if (this.#reported < this.#failures.length) throw this.#failures[this.#reported++].error;
  }

  #unlessClean(taint: Taint | undefined): Taint | undefined {
    return taint && (taint.newest > this.#known || this.#verdict(taint)) ? taint : undefined;
  }

  /** A loop makes unions too deep for recursion. */
  #verdict(root: Taint): IndexError | null {
    const stack = [root];
    for (let taint = stack.pop(); taint; taint = stack.pop()) {
      if (taint.verdict !== undefined) continue;
      const { parts, newest } = taint;
      if (parts?.some((part) => part.verdict === undefined)) {
        stack.push(taint, ...parts);
        continue;
      }
      const own = this.#failures.findLast(({ first }) => first <= newest);
      if (parts) taint.verdict = parts[0].verdict ?? parts[1].verdict;
      else taint.verdict = own && newest <= own.last ? own.error : null;
      taint.parts = undefined;
    }
    return root.verdict ?? null;
  }

  #clear(): void {
    this.backend.write(this.#buffer, new Uint8Array(4 * HEADER));
  }

  #read(): Promise<void> {
    if (this.#issued === this.#requested) return this.#reading;
    const [base, through] = [this.#requested, this.#issued];
    const log = this.backend.read(this.#buffer, 0, LOG_BYTES);
    this.#clear();
    this.#requested = through;
    this.#reading = Promise.all([log, this.#reading]).then(([bytes]) => {
      this.#parse(new Uint32Array(bytes), base);
      this.#known = through;
    });
    return this.#reading;
  }

  #parse(log: Uint32Array, base: number): void {
    let last = base;
    for (let slot = 0; slot < Math.min(log[COUNT], CAPACITY); slot++) {
      const [serial, operation, low, high, isNegative, ...length] = log.subarray(
        HEADER + slot * ENTRY,
        HEADER + (slot + 1) * ENTRY,
      );
      const bits = (BigInt(high) << 32n) | BigInt(low);
      const error = new IndexError(
        `${this.#operations[operation]}: index ${isNegative ? BigInt.asIntN(64, bits) : bits} is ` +
          `outside an axis of length ${length[0] + length[1] * 2 ** 32}.`,
      );
      last = base + serial;
      this.#failures.push({ first: last, last, error });
    }
    if (log[COUNT] <= CAPACITY) return;
    const error = new IndexError(
      `Over ${CAPACITY} operations met an index out of range since the last read, too many to ` +
        `tell apart, and this result may depend on one of them.`,
    );
    this.#failures.push({ first: last + 1, last: base + log[LATEST], error });
  }
}
