// The device for a command that was told no backend.
import { UnavailableError, type Device, type DeviceOptions } from "@gpuarray/core";
import { BACKEND_NAMES, BACKENDS, openerFor, type BackendName } from "./backends.js";
import { UsageError } from "./errors.js";
import { note } from "./terminal.js";

/** Backends with a GPU, then wasm, then the others, in their usual order. Later drivers stay unloaded. */
async function* bestFirst(): AsyncGenerator<BackendName> {
  const others: BackendName[] = [];
  for (const backend of BACKEND_NAMES) {
    const devices = await BACKENDS[backend].listDevices();
    if (devices.some(({ kind }) => kind === "gpu")) yield backend;
    else if (devices.length > 0) others[backend === "wasm" ? "unshift" : "push"](backend);
  }
  yield* others;
}

/** The best device among those that `options.device` matches. */
export async function openBestDevice(options: DeviceOptions): Promise<Device> {
  for await (const backend of bestFirst()) {
    try {
      return await openerFor({ backend })(options);
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      if (options.device === undefined) note(`passing over ${backend}: ${error.message}`);
    }
  }
  throw new UsageError(`no device matches "${options.device}". See gpuarray devices.`);
}
