// A device's workers, from the calling thread: starts them, waits for their answers, and ends them.
import {
  DeviceError,
  OutOfMemoryError,
  UnavailableError,
  type GpuArrayError,
} from "@gpuarray/core";
import type { Command, Reply, Spawn, Thread } from "./protocol.js";

type Ready = Extract<Reply, { kind: "ready" }>;

interface Waiter {
  resolve(value: unknown): void;
  reject(error: GpuArrayError): void;
}

export class Crew {
  readonly lost: Promise<GpuArrayError>;
  readonly #threads: Thread[] = [];
  /** Answers come in the order of their questions. */
  readonly #waiters: Waiter[] = [];
  #failure: GpuArrayError | undefined;
  #isEnding = false;
  #lose: (error: GpuArrayError) => void = () => undefined;

  constructor(private readonly spawn: Spawn) {
    this.lost = new Promise((resolve) => (this.#lose = resolve));
  }

  /** Gives the most pages that the memory can have. */
  async start(threads: number): Promise<number> {
    try {
      const { mostPages, memory } = await this.#start({ kind: "lead", threads });
      const helpers = Array.from({ length: threads - 1 }, (_, i) =>
        this.#start({ kind: "help", memory: memory as WebAssembly.Memory, index: i + 1 }),
      );
      await Promise.all(helpers);
      return mostPages;
    } catch (cause) {
      this.end();
      throw new UnavailableError(
        `wasm: a worker could not start: ${(cause as Error).message}. It needs WebAssembly with SIMD. In a bundle for Node, ` +
          `mark "@gpuarray/*" as external. On a page with a content security policy, allow 'wasm-unsafe-eval' and the worker's script.`,
        { cause },
      );
    }
  }

  /** Throws if the device is lost. */
  check(): void {
    if (this.#failure) throw this.#failure;
  }

  tell(command: Command, transfer?: ArrayBuffer[]): void {
    if (!this.#failure) this.#threads[0].post(command, transfer);
  }

  ask<T>(command: Command): Promise<T> {
    if (this.#failure) return Promise.reject(this.#failure);
    this.tell(command);
    this.#threads[0].hold(true);
    return new Promise<T>((resolve, reject) => this.#waiters.push({ resolve, reject }));
  }

  /** Ends the workers, once they have answered. */
  end(): void {
    this.#isEnding = true;
    if (this.#waiters.length === 0)
      for (const thread of this.#threads.splice(0)) thread.terminate();
  }

  #start(command: Command): Promise<Ready> {
    return new Promise((resolve, reject) => {
      const thread = this.spawn((reply) => {
        if (reply.kind === "answer") return this.#answer(reply.value);
        if (reply.kind === "failure") {
          reject(new Error(reply.message));
          return this.#fail(reply);
        }
        thread.hold(false);
        resolve(reply);
      });
      this.#threads.push(thread);
      thread.post(command);
    });
  }

  #answer(value: unknown): void {
    this.#waiters.shift()?.resolve(value);
    if (this.#waiters.length > 0) return;
    this.#threads[0]?.hold(false);
    if (this.#isEnding) this.end();
  }

  #fail({ message, isOfMemory }: Extract<Reply, { kind: "failure" }>): void {
    if (this.#threads.length === 0) return;
    const error = isOfMemory
      ? new OutOfMemoryError(
          `wasm: the system refused more memory (${message}), and the device is lost. Open one with a memoryLimit.`,
        )
      : new DeviceError(`wasm: a worker died (${message}), and the device is lost. Open it again.`);
    this.#failure = error;
    for (const waiter of this.#waiters.splice(0)) waiter.reject(error);
    this.end();
    this.#lose(error);
  }
}
