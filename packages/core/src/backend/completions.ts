// Waiting for a native queue by polling. A thread that waits would hold up Node's small pool, and
// a driver's callback never comes once a kernel has faulted.

/** Markers in a native queue. `hasPassed` throws if the device has failed. */
export interface Fences {
  placeFence(): number;
  hasPassed(fence: number): boolean;
  releaseFence(fence: number): void;
}

/** Gets the error if the device failed instead of finishing. */
export type Settle = (failure?: unknown) => void;

interface Waiter {
  /** Missing if the device had failed already. */
  readonly fence: number | undefined;
  readonly keepsAlive: boolean;
  readonly settle: Settle;
}

/** Short waits poll on every turn of the event loop. Longer ones sleep between polls. */
const SPIN_MILLISECONDS = 3;

/** Copying out all of a large read at once would hold up the event loop. */
const TURN_MILLISECONDS = 20;

export class Completions {
  readonly #waiters: Waiter[] = [];
  #keptAlive = 0;
  #spinUntil = 0;
  #isSpinning = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly fences: Fences) {}

  /** Calls `settle` once the work queued so far is done, in the order of these calls. */
  after(settle: Settle, { keepsAlive }: { keepsAlive: boolean }): void {
    try {
      this.#waiters.push({ fence: this.fences.placeFence(), keepsAlive, settle });
    } catch (failure) {
      this.#waiters.push({ fence: undefined, keepsAlive, settle: () => settle(failure) });
    }
    if (keepsAlive) {
      this.#keptAlive++;
      this.#spinUntil = performance.now() + SPIN_MILLISECONDS;
    }
    this.#schedule();
  }

  /** Blocks until the work queued so far is done, but no longer than given, and says if it is. */
  finishesWithin(milliseconds: number): boolean {
    const deadline = performance.now() + milliseconds;
    const fence = this.fences.placeFence();
    try {
      while (!this.fences.hasPassed(fence)) if (performance.now() > deadline) return false;
      return true;
    } finally {
      this.fences.releaseFence(fence);
    }
  }

  /** Settles what has finished by now, or as much of it as fits in one turn. */
  poll(): void {
    if (this.#waiters.length === 0) return;
    const deadline = performance.now() + TURN_MILLISECONDS;
    while (this.#waiters.length > 0 && performance.now() < deadline) {
      const [{ fence, keepsAlive, settle }] = this.#waiters;
      let failure: unknown;
      try {
        if (fence !== undefined && !this.fences.hasPassed(fence)) return;
      } catch (error) {
        failure = error;
      }
      this.#waiters.shift();
      if (fence !== undefined) this.fences.releaseFence(fence);
      if (keepsAlive) this.#keptAlive--;
      settle(failure);
    }
  }

  #schedule(): void {
    if (this.#waiters.length === 0 || this.#isSpinning) return;
    if (this.#keptAlive > 0 && performance.now() < this.#spinUntil) {
      this.#isSpinning = true;
      setImmediate(() => {
        this.#isSpinning = false;
        this.poll();
        this.#schedule();
      });
      return;
    }
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.poll();
      this.#schedule();
    }, 1);
    // Housekeeping alone must not stop the process from exiting.
    if (this.#keptAlive > 0) this.#timer.ref();
    else this.#timer.unref();
  }
}
