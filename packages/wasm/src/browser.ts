// The entry for browsers and bundlers. It imports nothing from Node.
import type { Device, DeviceSummary } from "@gpuarray/core";
import { list, open, type Host, type WasmOptions } from "./open.js";
import type { Reply, Spawn } from "./protocol.js";

const spawn: Spawn = (hear) => {
  // Bundlers find a worker's script by this very form.
  const worker = new Worker(new URL("./browser-worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<Reply>) => hear(data);
  worker.onerror = ({ message }) =>
    hear({ kind: "failure", message: message || "its script did not load", isOfMemory: false });
  return {
    post: (command, transfer = []) => worker.postMessage(command, transfer),
    hold: () => undefined,
    terminate: () => worker.terminate(),
  };
};

const host = (): Host => ({
  spawn,
  cores: navigator.hardwareConcurrency,
  canShareMemory: globalThis.crossOriginIsolated,
});

export const listDevices = (): Promise<DeviceSummary[]> => list(host());

export const openDevice = (options?: WasmOptions): Promise<Device> => open(host(), options);
