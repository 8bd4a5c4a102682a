import { ceilToPowerOfTwo } from "../../layout/shape.js";

/** A stretch of page-locked host memory. */
export interface Piece {
  readonly staging: number;
  readonly capacity: number;
}

const SMALLEST_PIECE = 4 << 10;
const MOST_IDLE_BYTES = 128 << 20;

/** Reuses page-locked memory, which is slow to get and slower to give back. */
export class StagingPool {
  readonly #idle = new Map<number, Piece[]>();
  #idleBytes = 0;
  #allBytes = 0;

  constructor(
    private readonly allocate: (bytes: number) => number,
    private readonly free: (staging: number) => void,
  ) {}

  get hasSurplus(): boolean {
    return this.#idleBytes > MOST_IDLE_BYTES;
  }

  get lentBytes(): number {
    return this.#allBytes - this.#idleBytes;
  }

  take(bytes: number): Piece {
    const capacity = Math.max(SMALLEST_PIECE, ceilToPowerOfTwo(bytes));
    const idle = this.#idle.get(capacity)?.pop();
    const piece = idle ?? { staging: this.allocate(capacity), capacity };
    if (idle) this.#idleBytes -= capacity;
    else this.#allBytes += capacity;
    return piece;
  }

  giveBack(piece: Piece): void {
    const idle = this.#idle.get(piece.capacity) ?? [];
    idle.push(piece);
    this.#idle.set(piece.capacity, idle);
    this.#idleBytes += piece.capacity;
  }

  freeSurplus(): void {
    for (const [capacity, idle] of [...this.#idle].sort(([a], [b]) => b - a)) {
      const count = Math.max(0, Math.ceil((this.#idleBytes - MOST_IDLE_BYTES) / capacity));
      for (const { staging } of idle.splice(0, count)) {
        this.#idleBytes -= capacity;
        this.#allBytes -= capacity;
        this.free(staging);
      }
    }
  }
}
