// The entry for browsers and bundlers. It imports nothing from Node.
import { UnavailableError, type Device, type DeviceSummary } from "@gpuarray/core";
import { listDevicesOn, openDeviceOn, type Platform, type WebGpuOptions } from "./adapters.js";

export { expose, gpuDeviceOf, wrap } from "./interop.js";

const advice =
  "Use a browser with WebGPU, on a page from HTTPS or localhost, or use @gpuarray/cpu.";

const browser: Platform = {
  advice,
  raisesErrorsAtOnce: false,
  gpu() {
    const gpu = (globalThis as { navigator?: Partial<Navigator> }).navigator?.gpu;
    return gpu
      ? Promise.resolve(gpu)
      : Promise.reject(new UnavailableError(`There is no navigator.gpu. ${advice}`));
  },
};

export const listDevices = (): Promise<DeviceSummary[]> => listDevicesOn(browser);

export const openDevice = (options?: WebGpuOptions): Promise<Device> =>
  openDeviceOn(browser, options);
