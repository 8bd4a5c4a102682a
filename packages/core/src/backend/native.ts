// The part of a backend that is the same for every native driver.
import { ArgumentError, show, type GpuArrayError } from "../errors.js";
import type { Grid } from "../ir/nodes.js";
import type { Backend, BackendDescription, ProgramFacts, QueuedLaunch } from "./contract.js";
import { keepCommand, writeCommand } from "./native/commands.js";
import { codeOf, type NativeQueue } from "./native/queue.js";
import { Scheduler } from "./native/scheduler.js";
import { Transfers } from "./native/transfers.js";

export { codeOf, type NativeQueue };

/** A program of the queue. One whose loading is held back has its number by the time of its launch. */
export interface NativeProgram {
  readonly id: number;
}

const NOT_LOADED = -1;

/**
 * How long a wait polls on every turn of the event loop before it sleeps, which adds up to a
 * millisecond. A CPU driver needs the core that polling takes.
 */
const SPIN_MILLISECONDS = { gpu: 100, cpu: 3 };

/** Implements all of `Backend` but printing and compiling, over a native queue. */
export class NativeBackend<Queue extends NativeQueue> {
  readonly lost: Promise<GpuArrayError>;
  readonly #scheduler: Scheduler;
  readonly #transfers: Transfers;
  /** Set while launches are timed. */
  #timers: number[] | undefined;
  #isShared = false;

  constructor(
    protected readonly queue: Queue,
    readonly description: BackendDescription,
  ) {
    this.#scheduler = new Scheduler(queue, SPIN_MILLISECONDS[description.kind]);
    this.#transfers = new Transfers(queue, this.#scheduler);
    this.lost = this.#scheduler.lost;
  }

  /** `backend`, once it is known to be of this class. */
  static check<Own>(this: new (...args: never[]) => Own, operation: string, backend: Backend): Own {
    if (backend instanceof this) return backend;
    throw new ArgumentError(
      `${operation}: this is another package's function, and cannot work on the ` +
        `${backend.description.backend} backend. Move arrays between backends with to().`,
    );
  }

  allocate(bytes: number): number {
    const { backlog } = this.#scheduler;
    try {
      return this.queue.allocate(bytes);
    } catch (error) {
      if (codeOf(error) !== "memory" || backlog.isEmpty) throw this.#scheduler.translate(error);
    }
    // The frees that would make room may be among the tasks held back.
    backlog.drain();
    return this.allocate(bytes);
  }

  free(buffer: number): void {
    this.cleanUp(() => this.queue.free(buffer));
  }

  write(buffer: number, bytes: Uint8Array): void {
    this.#transfers.write(buffer, bytes);
  }

  read(buffer: number, byteOffset: number, byteLength: number): Promise<ArrayBuffer> {
    return this.#transfers.read(buffer, byteOffset, byteLength);
  }

  /** The hot path of every operation: it allocates nothing, not even a closure. */
  launch(program: NativeProgram, buffers: readonly number[], args: Uint8Array, groups: Grid): void {
    if (this.#timers || !this.#scheduler.isClear())
      return this.#launchInTurn(keepCommand(program, buffers, args, groups));
    try {
      this.queue.launch(writeCommand(program.id, buffers, args, groups));
    } catch (error) {
      throw this.#scheduler.translate(error);
    }
  }

  release(program: NativeProgram): void {
    if (this.#scheduler.isClosing) return;
    this.#scheduler.backlog.addWhenIdle(
      () => program.id !== NOT_LOADED && this.queue.release(program.id),
    );
  }

  /** A program that was held back must be loaded first, so this may block until the device is idle. */
  inspect(program: NativeProgram): ProgramFacts {
    if (program.id === NOT_LOADED) this.#scheduler.backlog.drain();
    const binary = (): Uint8Array =>
      this.checked(() => new Uint8Array(this.queue.binary(program.id)));
    return { ...this.checked(() => this.queue.inspect(program.id)), binary };
  }

  startTiming(): () => Promise<number[]> {
    const timers: number[] = (this.#timers = []);
    return () => {
      this.#timers = undefined;
      return this.#scheduler.wait(() => () => timers.map((timer) => this.queue.takeTime(timer)));
    };
  }

  flush(): void {
    // Others order their work after ours by the driver's queue, so ours must be in it.
    if (this.#isShared) this.#scheduler.backlog.drain();
  }

  synchronize(): Promise<void> {
    return this.#scheduler.wait(() => () => undefined);
  }

  dispose(): void {
    this.#scheduler.closeWith(() => this.queue.close());
  }

  /** Flushes, and answers a question about handles that other code is going to use. */
  protected share<T>(ask: () => T): T {
    this.#isShared = true;
    this.flush();
    return this.checked(ask);
  }

  /** What `use` makes of a handle that a user would wrap. `wanted` describes a good one. */
  protected withHandle<T>(handle: unknown, wanted: string, use: (handle: bigint) => T): T {
    if (typeof handle !== "bigint")
      throw new ArgumentError(`wrap: expected ${wanted}, as a bigint, not ${show(handle)}.`);
    return this.checked(() => {
      try {
        return use(handle);
      } catch (error) {
        if (codeOf(error) !== "argument") throw error;
        throw new ArgumentError(
          `wrap: ${show(handle)} will not do: ${(error as Error).message}. Pass ${wanted}.`,
        );
      }
    });
  }

  /** A program whose loading may wait for the device: it happens now, or as soon as that is idle. */
  protected loadWhenIdle(load: () => number): NativeProgram {
    const program = { id: NOT_LOADED };
    this.checked(() => this.#scheduler.backlog.addSoon(() => (program.id = load())));
    return program;
  }

  /** Gives the commands for these launches, in a task that was submitted after this call. */
  protected keep(launches: readonly QueuedLaunch<number, NativeProgram>[]): () => Uint8Array[] {
    const commands = launches.map(({ program, buffers, argumentBytes, groups }) =>
      keepCommand(program, buffers, argumentBytes, groups),
    );
    return () => commands.map((command) => command());
  }

  /** Makes native calls in their turn. If they were held back and throw, the device fails. */
  protected submit(task: () => void): void {
    this.#scheduler.submit(task);
  }

  /** As `submit`, for calls that free something, which a lost or disposed device must not refuse. */
  protected cleanUp(task: () => void): void {
    if (!this.#scheduler.isClosing) this.#scheduler.backlog.add(task);
  }

  /**
   * Once the device is idle, polls `isOver` until it gives true or the device fails, then calls
   * `finish`. All later work waits on the host. If `finish` throws, the device fails.
   */
  protected hold(isOver: () => boolean, finish: () => void): void {
    this.checked(() => this.#scheduler.backlog.addWhenIdle(finish, isOver));
  }

  /** Runs a native call, and turns what it throws into one of gpuarray's errors. */
  protected checked<T>(call: () => T): T {
    return this.#scheduler.checked(call);
  }

  #launchInTurn(command: () => Uint8Array): void {
    const timers = this.#timers;
    this.submit(() => {
      if (timers) timers.push(this.queue.launchTimed(command()));
      else this.queue.launch(command());
    });
  }
}
