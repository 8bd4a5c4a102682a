import type { DeviceInfo } from "@gpuarray/core";
import type { CaseResult } from "@gpuarray/core/conformance";
import { Worker, type WorkerOptions } from "./worker.js";

export interface PoolOptions extends WorkerOptions {
  readonly jobs: number;
  readonly onResult: (result: CaseResult) => void;
}

/**
 * Hands each case to the first worker that is free, and gives the device that they ran on.
 * It rejects, with nothing run, if that device cannot be opened.
 */
export async function runInWorkers(
  names: readonly string[],
  options: PoolOptions,
): Promise<DeviceInfo> {
  const waiting = [...names];

  async function work(worker?: Worker): Promise<void> {
    let next = waiting.shift();
    while (next !== undefined) {
      const [name, start] = [next, performance.now()];
      const failure = ({ message }: Error): CaseResult => ({
        name,
        status: "failed",
        messages: [message],
        milliseconds: performance.now() - start,
      });
      worker ??= new Worker(options);
      let result = await worker.run(name).catch(failure);
      next = waiting.shift();
      if (next === undefined && result.status !== "failed")
        await worker.close().catch((error: Error) => (result = failure(error)));
      if (result.status === "failed") {
        // A fault can spoil a driver for the whole process, which must not fail the next case.
        worker.kill();
        worker = undefined;
      }
      options.onResult(result);
    }
  }

  const first = new Worker(options);
  const device = await first.device.catch((error: unknown) => {
    first.kill();
    throw error;
  });
  const others = Math.min(options.jobs, names.length) - 1;
  await Promise.all([work(first), ...Array.from({ length: others }, () => work())]);
  return device;
}
