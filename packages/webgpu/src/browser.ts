// The entry for browsers and bundlers. It imports nothing from Node.
import {
  UnavailableError,
  type Device,
  type DeviceOptions,
  type DeviceSummary,
} from "@gpuarray/core";
import { listDevicesOn, openDeviceOn, type Platform } from "./adapters.js";

const advice =
  "Use a browser with WebGPU, on a page from HTTPS or localhost, or use @gpuarray/cpu.";

const browser: Platform = {
  advice,
  gpu() {
    const gpu = (globalThis as { navigator?: Partial<Navigator> }).navigator?.gpu;
    return gpu
      ? Promise.resolve(gpu)
      : Promise.reject(new UnavailableError(`There is no navigator.gpu. ${advice}`));
  },
};

export const listDevices = (): Promise<DeviceSummary[]> => listDevicesOn(browser);

export const openDevice = (options?: DeviceOptions): Promise<Device> =>
  openDeviceOn(browser, options);
