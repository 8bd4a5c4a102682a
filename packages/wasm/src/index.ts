// The entry for Node.
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Device, DeviceSummary } from "@gpuarray/core";
import { findSavedProfile } from "@gpuarray/core/node";
import { list, open, type Host, type WasmOptions } from "./open.js";
import type { Spawn } from "./protocol.js";

export type { WasmOptions };

const spawn: Spawn = (hear) => {
  const fail = (message: string): void => hear({ kind: "failure", message, isOfMemory: false });
  // The process's own flags, such as --input-type, may not suit a worker.
  const worker = new Worker(new URL("./node-worker.js", import.meta.url), { execArgv: [] })
    .on("message", hear)
    .on("error", (error) => fail(String(error)))
    .on("exit", (code) => fail(`it exited with code ${code}`));
  return {
    post: (command, transfer) => worker.postMessage(command, transfer),
    hold: (isHeld) => (isHeld ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
};

const host = (): Host => ({
  spawn,
  cores: availableParallelism(),
  canShareMemory: true,
  findSaved: findSavedProfile,
});

/** The one device, which is this machine's cores. */
export const listDevices = (): Promise<DeviceSummary[]> => list(host());

/** Opens a device that runs kernels as WebAssembly, in workers. It needs no driver. */
export const openDevice = (options?: WasmOptions): Promise<Device> => open(host(), options);
