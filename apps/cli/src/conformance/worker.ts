// The parent's side of a worker. A driver that crashes or hangs takes only that process with it.
import { fork, type ChildProcess } from "node:child_process";
import { DeviceError, UnavailableError, type DeviceInfo } from "@gpuarray/core";
import type { CaseResult } from "@gpuarray/core/conformance";
import type { Greeting, Request } from "./serve.js";

export interface WorkerOptions {
  /** The arguments that make this command serve cases. */
  readonly args: readonly string[];
  /** The most seconds to wait for a device, for a case, or for the process to exit. */
  readonly timeout: number;
}

/** A longer delay would make `setTimeout` fire at once. */
const MOST_MILLISECONDS = 2 ** 31 - 1;

export class Worker {
  readonly #timeout: number;
  readonly #process: ChildProcess;
  /** Resolves when the process is gone, with its exit code or the signal that ended it. */
  readonly #exit: Promise<number | string>;
  /** Rejects if the worker has no device. */
  readonly device: Promise<DeviceInfo>;

  constructor({ args, timeout }: WorkerOptions) {
    this.#timeout = timeout;
    // What a backend prints goes to stderr, since stdout may be JSON.
    this.#process = fork(process.argv[1], args, { stdio: ["ignore", 2, 2, "ipc"] });
    this.#exit = new Promise((resolve) => {
      this.#process.on("exit", (code, signal) => resolve(code ?? String(signal)));
      this.#process.on("error", ({ message }) => resolve(message));
    });
    this.device = this.#reply<Greeting>("opening the device").then((greeting) => {
      if ("refusal" in greeting) throw new UnavailableError(greeting.refusal);
      return greeting.device;
    });
  }

  async run(name: string): Promise<CaseResult> {
    await this.device;
    this.#send({ run: name });
    return this.#reply("running the case");
  }

  /** Has the worker close its devices. It must then exit without an error. */
  async close(): Promise<void> {
    const activity = "closing its devices";
    this.#send("close");
    const exit = await this.#inTime(activity, this.#exit);
    if (exit !== 0) throw crash(activity, exit);
  }

  kill(): void {
    this.#process.kill("SIGKILL");
  }

  #send(request: Request): void {
    // Sending fails only if the process is gone, which `#exit` describes better.
    this.#process.send(request, () => undefined);
  }

  #reply<T>(activity: string): Promise<T> {
    const reply = new Promise<T>((resolve, reject) => {
      this.#process.once("message", resolve);
      void this.#exit.then((exit) => reject(crash(activity, exit)));
    });
    return this.#inTime(activity, reply);
  }

  #inTime<T>(activity: string, work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const message = `The process was still ${activity} after ${this.#timeout} s. If it is only slow, raise --timeout.`;
      const delay = Math.min(1000 * this.#timeout, MOST_MILLISECONDS);
      const timer = setTimeout(() => reject(new DeviceError(message)), delay);
      work.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }
}

const crash = (activity: string, exit: number | string): DeviceError =>
  new DeviceError(
    `The process ended with ${typeof exit === "number" ? `code ${exit}` : exit} while ${activity}.`,
  );
