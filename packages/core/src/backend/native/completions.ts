// Waiting for a native queue by polling. A thread that waits would hold up Node's small pool, and
// a driver's callback never comes once a kernel has faulted.

/** Markers in a native queue. Asking about them throws if the device has failed. */
export interface Fences {
  placeFence(): number;
  hasPassed(fence: number): boolean;
  releaseFence(fence: number): void;
  /** Blocks until the work queued so far is done, but no longer than given, and says if it is. */
  finishesWithin(milliseconds: number): boolean;
}

/** Gets the error if the device failed instead of finishing. */
export type Settle = (failure?: unknown) => void;

interface Waiting {
  readonly keepsAlive: boolean;
  /** Polled once the fence has passed. The wait goes on until it gives true. */
  readonly until?: () => boolean;
}

interface Waiter extends Waiting {
  /** Missing if the device had failed already. */
  readonly fence: number | undefined;
  readonly settle: Settle;
}

/** The shortest waits block, since a turn of the event loop would add a good part to them. */
const MOMENT_MILLISECONDS = 0.1;

/** A loop of such waits would starve the event loop, so it gets a turn this often. */
const STREAK_MILLISECONDS = 2;

/** Copying out all of a large read at once would hold up the event loop. */
const TURN_MILLISECONDS = 20;

export class Completions {
  readonly #waiters: Waiter[] = [];
  #keptAlive = 0;
  #spinUntil = 0;
  #turnedAt = -Infinity;
  #isSpinning = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly fences: Fences,
    /** Waits poll on every turn of the event loop for this long, and then sleep between polls. */
    private readonly spinMilliseconds: number,
  ) {}

  /** Calls `settle` once the work queued so far is done, in the order of these calls. */
  after(settle: Settle, { keepsAlive, until }: Waiting): void {
    try {
      this.#waiters.push({ fence: this.fences.placeFence(), keepsAlive, until, settle });
    } catch (failure) {
      this.#waiters.push({ fence: undefined, keepsAlive, settle: () => settle(failure) });
    }
    if (keepsAlive) {
      this.#keptAlive++;
      this.#spinUntil = performance.now() + this.spinMilliseconds;
    }
    this.#schedule();
  }

  finishesWithin(milliseconds: number): boolean {
    return this.fences.finishesWithin(milliseconds);
  }

  /** Says if the work queued so far is done, after blocking for a moment if that is fair to others. */
  finishesPromptly(): boolean {
    const isFair =
      this.#keptAlive === 0 && performance.now() < this.#turnedAt + STREAK_MILLISECONDS;
    return isFair && this.finishesWithin(MOMENT_MILLISECONDS);
  }

  /** Settles what has finished by now, or as much of it as fits in one turn. */
  poll(): void {
    if (this.#waiters.length === 0) return;
    const deadline = performance.now() + TURN_MILLISECONDS;
    while (this.#waiters.length > 0 && performance.now() < deadline) {
      const [{ fence, keepsAlive, until, settle }] = this.#waiters;
      let failure: unknown;
      try {
        if (fence !== undefined && !(this.fences.hasPassed(fence) && (until?.() ?? true))) return;
      } catch (error) {
        failure = error;
      }
      this.#waiters.shift();
      if (fence !== undefined) this.fences.releaseFence(fence);
      if (keepsAlive) {
        this.#keptAlive--;
        // The next piece of a large read is not far behind.
        this.#spinUntil = performance.now() + this.spinMilliseconds;
      }
      settle(failure);
    }
  }

  #takeTurn(): void {
    this.#turnedAt = performance.now();
    this.poll();
    this.#schedule();
  }

  #schedule(): void {
    if (this.#waiters.length === 0 || this.#isSpinning) return;
    if (this.#keptAlive > 0 && performance.now() < this.#spinUntil) {
      this.#isSpinning = true;
      setImmediate(() => {
        this.#isSpinning = false;
        this.#takeTurn();
      });
      return;
    }
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#takeTurn();
    }, 1);
    // Housekeeping alone must not stop the process from exiting.
    if (this.#keptAlive > 0) this.#timer.ref();
    else this.#timer.unref();
  }
}
