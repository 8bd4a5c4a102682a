import type { Device, DeviceOptions, DeviceSummary } from "@gpuarray/core";
import { checkDeviceOptions, chooseDevice, createDevice, listOrNone } from "@gpuarray/core/backend";
import { DESCRIPTION, JavaScriptBackend } from "./backend.js";

/** The one device, which is the JavaScript engine itself. */
export const listDevices = (): Promise<DeviceSummary[]> => listOrNone(() => [DESCRIPTION]);

/** Opens a device that runs kernels as JavaScript, on the calling thread. It needs no driver. */
export async function openDevice(options?: DeviceOptions): Promise<Device> {
  chooseDevice(await listDevices(), checkDeviceOptions(options).device);
  return createDevice(new JavaScriptBackend(), options);
}
