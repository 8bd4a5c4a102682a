import type { MemoryUsage } from "../api/device.js";
import type { Backend } from "../backend/contract.js";
import { OutOfMemoryError } from "../errors.js";

/** Also the padding that lets a kernel load the whole aligned vector around a last element. */
const GRAIN = 256;

/** The pool may always keep this much, however little has been live. */
const SPARE_BYTES = 256 << 20;

const showBytes = (bytes: number): string =>
  bytes < 2 ** 20 ? `${bytes} bytes` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;

export interface Lender {
  giveBack(buffer: unknown, size: number): void;
}

export interface Supplier extends Lender {
  /** A buffer whose size came from `Pool.sizeFor`. */
  take(operation: string, size: number): unknown;
}

/** A holder of buffers, some of which it can do without. Those count as pooled. */
export interface Reclaimable {
  readonly idleBytes: number;
  /** Gives them back. */
  reclaim(): void;
}

/** Reuses whole buffers, last in first out. The queue is in order, so reuse needs no wait. */
export class Pool implements Supplier {
  cache: Reclaimable | undefined;
  readonly #free = new Map<number, unknown[]>();
  readonly #identities = new Set<unknown>();
  /** Live buffers that the driver turned out to have no room for. */
  readonly #failed = new Set<unknown>();
  #live = 0;
  #pooled = 0;
  #peak = 0;

  constructor(
    private readonly backend: Backend,
    private readonly limit: number,
    private readonly beforeFreeing: () => void = () => undefined,
  ) {}

  /** The size of the buffer for `bytes`: eight sizes to each doubling waste an eighth at most. */
  sizeFor(bytes: number): number {
    const step = Math.max(GRAIN, 2 ** (Math.floor(Math.log2(bytes)) - 3));
    const largest = Math.floor(this.backend.description.limits.maxBufferBytes / GRAIN) * GRAIN;
    const size = Math.max(GRAIN, Math.ceil(bytes / step) * step);
    return bytes <= largest ? Math.min(size, largest) : Infinity;
  }

  take(operation: string, size: number): unknown {
    let buffer = this.#free.get(size)?.pop();
    if (buffer === undefined) buffer = this.#allocate(operation, size);
    else this.#pooled -= size;
    this.#live += size;
    this.#peak = Math.max(this.#peak, this.#live - this.#idle);
    return buffer;
  }

  giveBack(buffer: unknown, size: number): void {
    this.#live -= size;
    if (this.#failed.size > 0 && this.#failed.has(buffer)) return this.#discard(buffer);
    this.#pooled += size;
    const free = this.#free.get(size);
    if (free) free.push(buffer);
    else this.#free.set(size, [buffer]);
  }

  /** Whether one of its buffers, live or pooled, is the memory that `identity` stands for. */
  holds(identity: unknown): boolean {
    return this.#identities.has(identity);
  }

  /** Forgets every buffer, once the backend has taken them all back. */
  close(): void {
    this.#free.clear();
    this.#identities.clear();
    this.#live = this.#pooled = 0;
    this.cache = undefined;
  }

  usage(): MemoryUsage {
    return { live: this.#live - this.#idle, pooled: this.#pooled + this.#idle, peak: this.#peak };
  }

  get #idle(): number {
    return this.cache?.idleBytes ?? 0;
  }

  #allocate(operation: string, size: number): unknown {
    const isHoarding = this.#pooled > Math.max(SPARE_BYTES, 2 * this.#peak);
    if (isHoarding || this.#live + this.#pooled + size > this.limit) this.#empty();
    let cause: unknown;
    for (let tries = 0; tries < 2 && this.#live + size <= this.limit; tries++) {
      try {
        return this.#admit(this.backend.allocate(size));
      } catch (error) {
        if (!(error instanceof OutOfMemoryError)) throw error;
        cause = error;
        this.#empty();
      }
    }
    const limit = cause ? "" : ` under the memoryLimit of ${showBytes(this.limit)}`;
    throw new OutOfMemoryError(
      `${operation}: no room for ${showBytes(size)}${limit}, with ${showBytes(this.#live)} live. ` +
        `Free temporaries with device.scope or dispose: the garbage collector cannot run in a loop.`,
      { cause },
    );
  }

  #admit(buffer: unknown): unknown {
    const identity = this.#identify(buffer);
    this.#identities.add(identity);
    const noteFailure = (error: unknown): void => {
      if (!error || !this.holds(identity)) return;
      this.#failed.add(buffer);
      this.#empty();
    };
    // A rejection reaches the user through the log of late errors.
    this.backend.shortfall?.(buffer)?.then(noteFailure, () => undefined);
    return buffer;
  }

  #discard(buffer: unknown): void {
    this.beforeFreeing();
    this.#failed.delete(buffer);
    this.#identities.delete(this.#identify(buffer));
    this.backend.free(buffer);
  }

  #identify(buffer: unknown): unknown {
    return this.backend.identify?.(buffer) ?? buffer;
  }

  #empty(): void {
    this.cache?.reclaim();
    for (const buffer of [...this.#free.values()].flat()) this.#discard(buffer);
    this.#free.clear();
    this.#pooled = 0;
  }
}
