import type { Lender, Supplier } from "./pool.js";

/** A recording's own pool. What it takes from its parent, it reuses and keeps until it is closed. */
export class Arena implements Supplier {
  readonly #taken: [buffer: unknown, size: number][] = [];
  readonly #free = new Map<number, unknown[]>();

  constructor(private readonly parent: Supplier) {}

  /** Whether a lender is this arena, or that of a recording made inside this one's. */
  encloses(lender: Lender | undefined): boolean {
    return lender === this || (lender instanceof Arena && this.encloses(lender.parent));
  }

  take(operation: string, size: number): unknown {
    const spare = this.#free.get(size)?.pop();
    if (spare !== undefined) return spare;
    const buffer = this.parent.take(operation, size);
    this.#taken.push([buffer, size]);
    return buffer;
  }

  giveBack(buffer: unknown, size: number): void {
    const free = this.#free.get(size);
    if (free) free.push(buffer);
    else this.#free.set(size, [buffer]);
  }

  close(): void {
    for (const [buffer, size] of this.#taken.splice(0)) this.parent.giveBack(buffer, size);
    this.#free.clear();
  }
}
