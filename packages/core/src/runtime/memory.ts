// Who owns each buffer, and when it goes back to the pool.
import { isPlainObject } from "../api/arguments.js";
import type { DType } from "../dtype/dtypes.js";
import { ArgumentError, DisposedError, show } from "../errors.js";
import type { Taint } from "./faults.js";
import type { Form } from "./form.js";
import type { Pool } from "./pool.js";

/** A buffer on loan from the pool, apart from its `Allocation` so that a finalizer can hold it. */
interface Loan {
  readonly buffer: unknown;
  readonly size: number;
}

/** The memory that an owner and its views share. While a plan is traced, it has no buffer. */
export class Allocation {
  isFreed = false;
  /** The views that own it between them, once a scope has left its first owner behind. */
  heirs: Set<ArrayHandle> | undefined;
  /** The scope that will free it. */
  scope: Set<Allocation> | undefined;
  /** Its arrays that `keep()` has marked. */
  kept: ArrayHandle[] | undefined;
  /** The late errors that its contents may depend on. */
  taint: Taint | undefined;

  constructor(
    /** In elements. */
    readonly length: number,
    readonly loan?: Loan,
  ) {}
}

/** The state and lifetime of an array, without its operations. */
export class ArrayHandle<D extends DType = DType> {
  isDisposed = false;

  constructor(
    readonly memory: Memory,
    readonly allocation: Allocation,
    readonly form: Form<D>,
    readonly offset: number,
    private readonly isFirstOwner: boolean,
  ) {}

  get isOwner(): boolean {
    return this.allocation.heirs?.has(this) ?? this.isFirstOwner;
  }

  checkAlive(operation: string): void {
    this.memory.checkOpen(operation);
    if (!this.isDisposed && !this.allocation.isFreed) return;
    const cause =
      this.isDisposed || this.isOwner ? "was disposed" : "is a view of a disposed array";
    throw new DisposedError(
      `${operation}: the ${this.form.dtype} array of shape ${show(this.form.shape)} ${cause}. ` +
        `To use an array after its scope, return it or call keep().`,
    );
  }

  keep(): this {
    this.checkAlive("keep");
    const { allocation } = this;
    if (allocation.scope && !allocation.kept?.includes(this)) (allocation.kept ??= []).push(this);
    return this;
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    if (!this.isOwner) return;
    const { heirs } = this.allocation;
    heirs?.delete(this);
    if (!heirs?.size) this.memory.free(this.allocation);
  }
}

/** Every object that can be reached from `value` through lists and plain objects. */
function reachable(value: unknown, found: Set<unknown>): Set<unknown> {
  if (typeof value !== "object" || found.has(value)) return found;
  found.add(value);
  const items = Array.isArray(value) ? value : isPlainObject(value) ? Object.values(value) : [];
  for (const item of items) reachable(item, found);
  return found;
}

const isThenable = (value: unknown): value is Promise<unknown> =>
  typeof (value as Partial<Promise<unknown>> | undefined)?.then === "function";

/** One device's allocations and open scopes. */
export class Memory {
  isDisposed = false;
  #scope: Set<Allocation> | undefined;
  /** The backstop for allocations that no scope holds. */
  readonly #forgotten = new FinalizationRegistry<Loan>((loan) => this.#endLoan(loan));

  constructor(readonly pool: Pool) {}

  checkOpen(operation: string): void {
    if (this.isDisposed) throw new DisposedError(`${operation}: the device was disposed.`);
  }

  /** An allocation that the caller must `adopt` or `free`. `size` comes from `Pool.sizeFor`. */
  borrow(operation: string, length: number, size: number): Allocation {
    this.checkOpen(operation);
    return new Allocation(length, { buffer: this.pool.take(operation, size), size });
  }

  /** Hands an allocation to the innermost scope, or else to the garbage collector. */
  adopt(allocation: Allocation): Allocation {
    allocation.scope = this.#scope;
    if (this.#scope) this.#scope.add(allocation);
    else if (allocation.loan) this.#forgotten.register(allocation, allocation.loan, allocation);
    return allocation;
  }

  free(allocation: Allocation): void {
    if (allocation.isFreed) return;
    allocation.isFreed = true;
    allocation.taint = undefined;
    if (allocation.scope) allocation.scope.delete(allocation);
    else this.#forgotten.unregister(allocation);
    if (allocation.loan) this.#endLoan(allocation.loan);
  }

  scope<T>(fn: () => T): T {
    if (typeof fn !== "function") throw new ArgumentError(`scope: ${show(fn)} is no function.`);
    const outer = this.#scope;
    const scope = (this.#scope = new Set<Allocation>());
    let result: T | undefined;
    try {
      result = fn();
      if (!isThenable(result)) return result;
      // What it goes on to do with freed arrays would only hide this error.
      result.then(undefined, () => undefined);
      throw new ArgumentError(
        "scope: the function must be synchronous. Return the arrays, and await their reads outside.",
      );
    } finally {
      this.#scope = outer;
      this.#close(scope, result);
    }
  }

  #close(scope: Set<Allocation>, result: unknown): void {
    const returned = new Map<Allocation, ArrayHandle[]>();
    for (const item of reachable(result, new Set())) {
      if (!(item instanceof ArrayHandle) || item.allocation.scope !== scope) continue;
      const arrays = returned.get(item.allocation) ?? [];
      arrays.push(item as ArrayHandle);
      returned.set(item.allocation, arrays);
    }
    for (const allocation of scope) {
      const leaving = returned.get(allocation);
      if (!leaving && !allocation.kept) this.free(allocation);
      else this.#passOn(allocation, new Set([...(allocation.kept ?? []), ...(leaving ?? [])]));
    }
  }

  #passOn(allocation: Allocation, marked: Set<ArrayHandle>): void {
    const survivors = [...marked].filter((array) => !array.isDisposed);
    if (survivors.length === 0) return this.free(allocation);
    const owners = survivors.filter((array) => array.isOwner);
    if (allocation.heirs || owners.length === 0) {
      allocation.heirs = new Set(owners.length > 0 ? owners : survivors);
    }
    this.adopt(allocation);
  }

  #endLoan({ buffer, size }: Loan): void {
    if (!this.isDisposed) this.pool.giveBack(buffer, size);
  }
}
