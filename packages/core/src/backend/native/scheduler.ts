import { DeviceError, DisposedError, GpuArrayError, OutOfMemoryError } from "../../errors.js";
import { Backlog } from "./backlog.js";
import { Completions, type Fences } from "./completions.js";
import { codeOf } from "./queue.js";

/** Queues some work, and gives what is to be done once the device has caught up with it. */
export type Start<T> = () => () => T;

/** Makes native calls in their turn, and turns their failures into gpuarray's errors. */
export class Scheduler {
  readonly lost: Promise<GpuArrayError>;
  readonly completions: Completions;
  readonly backlog: Backlog;
  #isClosing = false;
  #failure: GpuArrayError | undefined;
  #announceLoss: (error: GpuArrayError) => void = () => undefined;

  constructor(fences: Fences, spinMilliseconds: number) {
    this.lost = new Promise((resolve) => (this.#announceLoss = resolve));
    this.completions = new Completions(fences, spinMilliseconds);
    this.backlog = new Backlog(this.completions, (error) => this.#fail(this.translate(error)));
  }

  get isClosing(): boolean {
    return this.#isClosing;
  }

  /** Whether a call may go straight to the queue. */
  isClear(): boolean {
    return !this.backlog.isHolding() && this.#failure === undefined && !this.#isClosing;
  }

  /** Makes a call now, ahead of any that are held back. */
  checked<T>(call: () => T): T {
    if (this.#failure) throw this.#failure;
    try {
      return call();
    } catch (error) {
      throw this.translate(error);
    }
  }

  submit(task: () => void): void {
    if (this.#isClosing) throw new DisposedError("The device was disposed.");
    this.checked(() => this.backlog.add(task));
  }

  /** Calls `close` once all that was submitted is done, and takes no more. */
  closeWith(close: () => void): void {
    this.#isClosing = true;
    this.backlog.add(() => this.completions.after(close, { keepsAlive: false }));
  }

  /** Runs `start` in its turn. Work that is over in microseconds is waited for on the spot. */
  async wait<T>(start: Start<T>): Promise<T> {
    if (!this.isClear()) return this.waitInTurn(start);
    const finish = this.checked(start);
    const isDone = this.checked(() => this.completions.finishesPromptly());
    return isDone ? this.checked(finish) : this.waitInTurn(() => finish);
  }

  /** As `wait`, but it always leaves the waiting to the event loop. */
  waitInTurn<T>(start: Start<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const attempt = (step: () => void): void => {
        try {
          step();
        } catch (error) {
          reject(this.translate(error));
        }
      };
      const begin = (): void => {
        const finish = this.checked(start);
        const settle = (failure?: unknown): void =>
          failure ? reject(this.translate(failure)) : attempt(() => resolve(finish()));
        this.completions.after(settle, { keepsAlive: true });
      };
      this.submit(() => attempt(begin));
    });
  }

  translate(cause: unknown): GpuArrayError {
    if (cause instanceof GpuArrayError) return cause;
    const { message } = cause as Error;
    if (codeOf(cause) === "memory") return new OutOfMemoryError(message, { cause });
    const error = new DeviceError(message, { cause });
    if (codeOf(cause) === "lost") this.#fail(error);
    return error;
  }

  #fail(error: GpuArrayError): void {
    this.#announceLoss((this.#failure ??= error));
  }
}
