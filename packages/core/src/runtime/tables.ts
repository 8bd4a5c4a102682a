// Arrays that a device keeps from call to call, such as twiddle factors.
import { Allocation, type ArrayHandle, type Lease, type Memory } from "./memory.js";
import type { Lender, Reclaimable } from "./pool.js";

/** What the tables that nothing uses may hold when a new one is made. */
const MOST_IDLE_BYTES = 256 << 20;

interface Table {
  readonly array: ArrayHandle;
  /** Its leases that are still alive. */
  users: number;
}

/** One device's tables, by key. Only one without users can be dropped. */
export class TableCache implements Reclaimable {
  idleBytes = 0;
  /** The least recently used comes first. */
  readonly #tables = new Map<string, Table>();

  constructor(private readonly memory: Memory) {}

  /** A table, and a lease on its buffer that the innermost scope holds. `make` must give an owner. */
  use(key: string, make: () => ArrayHandle): [ArrayHandle, Lease] {
    const table = this.#tables.get(key) ?? this.#made(make);
    this.#tables.delete(key);
    this.#tables.set(key, table);

    const { length, buffer, size, taint } = table.array.allocation;
    if (table.users++ === 0) this.idleBytes -= size;
    const lender: Lender = {
      giveBack: () => {
        if (--table.users === 0) this.idleBytes += size;
      },
    };
    return [table.array, this.memory.lease(new Allocation(length, buffer, size, taint), lender)];
  }

  reclaim(bytesToSpare = 0): void {
    for (const [key, { array, users }] of this.#tables) {
      if (this.idleBytes <= bytesToSpare) return;
      if (users > 0) continue;
      this.#tables.delete(key);
      this.idleBytes -= array.allocation.size;
      array.dispose();
    }
  }

  #made(make: () => ArrayHandle): Table {
    this.reclaim(MOST_IDLE_BYTES);
    const array = make();
    this.idleBytes += array.allocation.size;
    return { array, users: 0 };
  }
}
