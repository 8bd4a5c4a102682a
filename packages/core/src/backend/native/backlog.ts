import type { Completions } from "./completions.js";

interface Task {
  readonly run: () => void;
  readonly needsIdleDevice: boolean;
  readonly until?: () => boolean;
}

/** How long it is worth blocking, to spare the work that follows a turn of the event loop. */
const PATIENCE_MILLISECONDS = 2;

/**
 * Some driver calls, such as loading a kernel, silently wait for everything on the device. This
 * holds such a call back until the device is idle, and with it all that comes after, in order.
 */
export class Backlog {
  #tasks: Task[] = [];
  /** The task that is waiting. Shifting a long list would take time in step with its length. */
  #next = 0;

  constructor(
    private readonly completions: Completions,
    /** Told of what a task throws once there is no caller left to catch it. */
    private readonly fail: (error: unknown) => void,
  ) {}

  get isEmpty(): boolean {
    return this.#tasks.length === 0;
  }

  /** Whether `add` would hold a task back. Asking also moves held tasks on. */
  isHolding(): boolean {
    if (!this.isEmpty) this.completions.poll();
    return !this.isEmpty;
  }

  /** Blocks until nothing is held back. */
  drain(): void {
    while (this.isHolding());
  }

  /** Runs a task now if nothing is held back, else in its turn. */
  add(run: () => void): void {
    if (this.#tasks.length > 0) this.#tasks.push({ run, needsIdleDevice: false });
    else run();
  }

  /** Holds a task back until the device is idle, and then until polling `until` gives true. */
  addWhenIdle(run: () => void, until?: () => boolean): void {
    if (this.#tasks.push({ run, needsIdleDevice: true, until }) === 1) this.#awaitIdleDevice();
  }

  /** Runs a task now if the device is idle or about to be, else as `addWhenIdle` does. */
  addSoon(run: () => void): void {
    const isIdle = !this.isHolding() && this.completions.finishesWithin(PATIENCE_MILLISECONDS);
    if (isIdle) run();
    else this.addWhenIdle(run);
  }

  #awaitIdleDevice(): void {
    const { until } = this.#tasks[this.#next];
    this.completions.after(() => this.#resume(), { keepsAlive: true, until });
  }

  #resume(): void {
    do {
      try {
        this.#tasks[this.#next].run();
      } catch (error) {
        this.fail(error);
      }
      this.#next++;
    } while (this.#next < this.#tasks.length && !this.#tasks[this.#next].needsIdleDevice);

    if (this.#next < this.#tasks.length) return this.#awaitIdleDevice();
    this.#tasks = [];
    this.#next = 0;
  }
}
