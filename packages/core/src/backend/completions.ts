// Waiting for a native queue by polling. A thread that waits would hold up Node's small pool, and
// a driver's callback never comes once a kernel has faulted.

/** Markers in a native queue. `hasPassed` throws if the device has failed. */
export interface Fences {
  placeFence(): number;
  hasPassed(fence: number): boolean;
  releaseFence(fence: number): void;
}

interface Waiter {
  readonly fence: number;
  readonly keepsAlive: boolean;
  readonly settle: (failure?: Error) => void;
}

/** Short waits poll on every turn of the event loop. Longer ones sleep between polls. */
const SPIN_MILLISECONDS = 3;

export class Completions {
  readonly #waiters: Waiter[] = [];
  #keptAlive = 0;
  #spinUntil = 0;
  #isSpinning = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly fences: Fences) {}

  /** Calls `settle` once the work queued so far is done, or with the error that stopped it. */
  after(settle: Waiter["settle"], { keepsAlive }: { keepsAlive: boolean }): void {
    this.#waiters.push({ fence: this.fences.placeFence(), keepsAlive, settle });
    if (keepsAlive) {
      this.#keptAlive++;
      this.#spinUntil = performance.now() + SPIN_MILLISECONDS;
    }
    this.#schedule();
  }

  /** Resolves once the work queued so far is done. `finish` runs first, before any later waiter. */
  wait(finish?: () => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const settle = (failure?: Error): void => {
        if (failure) return reject(failure);
        finish?.();
        resolve();
      };
      this.after(settle, { keepsAlive: true });
    });
  }

  /** Settles whatever has finished by now. */
  poll(): void {
    while (this.#waiters.length > 0) {
      const [{ fence, keepsAlive, settle }] = this.#waiters;
      let failure: Error | undefined;
      try {
        if (!this.fences.hasPassed(fence)) return;
      } catch (error) {
        failure = error as Error;
      }
      this.#waiters.shift();
      this.fences.releaseFence(fence);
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
