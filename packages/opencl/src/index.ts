import {
  UnavailableError,
  type Device,
  type DeviceOptions,
  type DeviceSummary,
} from "@gpuarray/core";
import { checkDeviceOptions, chooseDevice, createDevice, listOrNone } from "@gpuarray/core/backend";
import { LIBRARY, loadAddon, type OpenClQueue } from "./addon.js";
import { OpenClBackend } from "./backend.js";
import { findDevices } from "./devices.js";

/** The devices of every OpenCL platform; none if there is no driver. */
export const listDevices = (): Promise<DeviceSummary[]> => listOrNone(findDevices);

function openQueue(index: number, name: string): OpenClQueue {
  try {
    return new (loadAddon().Queue)(LIBRARY, index);
  } catch (cause) {
    throw new UnavailableError(`OpenCL could not open ${name}: ${(cause as Error).message}.`, {
      cause,
    });
  }
}

/** Opens an OpenCL device, or rejects with an `UnavailableError` that says what to install. */
// eslint-disable-next-line @typescript-eslint/require-await -- it must reject, never throw
export async function openDevice(options?: DeviceOptions): Promise<Device> {
  const wanted = checkDeviceOptions(options).device;
  const devices = findDevices();
  const index = chooseDevice(devices, wanted);
  return createDevice(
    new OpenClBackend(openQueue(index, devices[index].name), devices[index]),
    options,
  );
}
