// The device for a command that was told no backend.
import { UnavailableError, type Device, type DeviceOptions, type DType } from "@gpuarray/core";
import { BACKEND_NAMES, BACKENDS, openerFor, type BackendName } from "./backends.js";
import { UsageError } from "./errors.js";
import { note } from "./terminal.js";

/** Backends with a GPU, then the others, each in their usual order. Later drivers stay unloaded. */
async function* bestFirst(): AsyncGenerator<BackendName> {
  const others: BackendName[] = [];
  for (const backend of BACKEND_NAMES) {
    const devices = await BACKENDS[backend].listDevices();
    if (devices.some(({ kind }) => kind === "gpu")) yield backend;
    else if (devices.length > 0) others.push(backend);
  }
  yield* others;
}

/** The best device that has `dtype`, among those that `options.device` matches. */
export async function openBestDevice(dtype: DType, options: DeviceOptions): Promise<Device> {
  for await (const backend of bestFirst()) {
    try {
      const device = await openerFor({ backend })(options);
      if (device.info.dtypes.includes(dtype)) return device;
      if (device.info.kind === "gpu")
        note(`passing over ${backend}, which has no ${dtype}. To use it, pass --dtype float32`);
      device.dispose();
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      if (options.device === undefined) note(`passing over ${backend}: ${error.message}`);
    }
  }
  throw new UsageError(
    `no device with ${dtype} matches "${options.device}". See gpuarray devices.`,
  );
}
