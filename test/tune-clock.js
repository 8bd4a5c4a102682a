// The cpu backend under a clock that only launches move, and move less the deeper its tiles are.
import { backendOf } from "@gpuarray/core/backend";
import * as cpu from "@gpuarray/cpu";

let now = performance.now();
performance.now = () => now;

export const { listDevices } = cpu;

export async function openDevice(options) {
  const device = await cpu.openDevice(options);
  const backend = backendOf(device);
  const { launch } = backend;
  backend.launch = (...args) => {
    now += 640 / device.info.profile.tileDepth;
    launch(...args);
  };
  return device;
}
