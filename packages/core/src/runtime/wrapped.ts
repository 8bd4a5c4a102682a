import type { ForeignBuffer } from "../backend/contract.js";
import type { DType } from "../dtype/dtypes.js";
import { ArgumentError, DTypeError } from "../errors.js";
import { Allocation, type Lease, type Memory } from "./memory.js";

/** One foreign allocation. All its wraps use the buffer of the first, which so must outlast them. */
interface Region {
  readonly allocation: Allocation;
  readonly dtype: DType;
  readonly releaseFirst: () => void;
  leases: number;
}

/** The foreign memory that arrays use. It never enters the pool. */
export class WrappedMemory {
  readonly #regions = new Map<unknown, Region>();
  readonly #releases = new Set<() => void>();

  constructor(private readonly memory: Memory) {}

  /** A lease on the first `length` elements of a buffer. Unless it throws, it owns `foreign`. */
  lease(operation: string, foreign: ForeignBuffer, dtype: DType, length: number): Lease {
    const { identity } = foreign;
    const known = this.#regions.get(identity);
    if (this.memory.pool.holds(identity)) {
      throw new ArgumentError(
        `${operation}: this device allocated that memory itself. Use the array that it came from.`,
      );
    }
    if (known && known.dtype !== dtype) {
      throw new DTypeError(
        `${operation}: that buffer is already wrapped as ${known.dtype}, so it cannot also be ` +
          `${dtype}. Dispose of the ${known.dtype} arrays first, or use a buffer for each dtype.`,
      );
    }
    const release = (): void => {
      this.#releases.delete(release);
      foreign.release();
    };
    const region = known ?? {
      allocation: new Allocation(0, foreign.buffer),
      dtype,
      releaseFirst: release,
      leases: 0,
    };
    this.#releases.add(release);
    this.#regions.set(identity, region);
    region.leases++;
    region.allocation.length = Math.max(region.allocation.length, length);
    return this.memory.lease(region.allocation, {
      giveBack: () => {
        if (known) release();
        if (--region.leases > 0) return;
        this.#regions.delete(identity);
        region.releaseFirst();
      },
    });
  }

  releaseAll(): void {
    for (const release of this.#releases) release();
  }
}
