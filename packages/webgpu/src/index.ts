// The entry for Node, which has WebGPU through Dawn.
import {
  UnavailableError,
  type Device,
  type DeviceOptions,
  type DeviceSummary,
} from "@gpuarray/core";
import { listDevicesOn, openDeviceOn, type Platform } from "./adapters.js";

/** Node crashes if this is collected while a device is in use, so the module holds it. */
let dawn: Promise<GPU> | undefined;

async function loadDawn(): Promise<GPU> {
  try {
    return (await import("webgpu")).create([]);
  } catch (cause) {
    throw new UnavailableError(
      `The webgpu package did not load: ${String(cause)}. Install it again.`,
      { cause },
    );
  }
}

const node: Platform = {
  advice:
    "On Linux, install the Vulkan loader (libvulkan1) and your GPU's Vulkan driver, or a recent " +
    "lavapipe (conda-forge's mesa-lavapipe) to run on the CPU.",
  async gpu() {
    return (
      (globalThis as { navigator?: Partial<Navigator> }).navigator?.gpu ?? (dawn ??= loadDawn())
    );
  },
};

/** The adapters that WebGPU offers; none if there is no WebGPU. */
export const listDevices = (): Promise<DeviceSummary[]> => listDevicesOn(node);

/** Opens a WebGPU device, or rejects with an `UnavailableError` that says what to install. */
export const openDevice = (options?: DeviceOptions): Promise<Device> => openDeviceOn(node, options);
