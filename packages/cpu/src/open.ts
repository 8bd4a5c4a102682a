import type { Device, DeviceOptions, DeviceSummary } from "@gpuarray/core";
import {
  checkDeviceOptions,
  chooseDevice,
  createDevice,
  listOrNone,
  type ProfileFinder,
} from "@gpuarray/core/backend";
import { DESCRIPTION, JavaScriptBackend } from "./backend.js";

/** The one device, which is the JavaScript engine itself. */
export const listDevices = (): Promise<DeviceSummary[]> => listOrNone(() => [DESCRIPTION]);

export async function open(options?: DeviceOptions, findSaved?: ProfileFinder): Promise<Device> {
  chooseDevice(await listDevices(), checkDeviceOptions(options).device);
  return createDevice(new JavaScriptBackend(), options, findSaved);
}
