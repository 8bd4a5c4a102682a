// The entry for Node.
import type { Device, DeviceOptions } from "@gpuarray/core";
import { findSavedProfile } from "@gpuarray/core/node";
import { open } from "./open.js";

export { listDevices } from "./open.js";

/** Opens a device that runs kernels as JavaScript, on the calling thread. It needs no driver. */
export const openDevice = (options?: DeviceOptions): Promise<Device> =>
  open(options, findSavedProfile);
