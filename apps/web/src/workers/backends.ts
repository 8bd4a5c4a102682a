import { UnavailableError, type Device } from "@gpuarray/core";
import * as cpu from "@gpuarray/cpu";
import * as webgpu from "@gpuarray/webgpu";

export const OPENERS = { webgpu: webgpu.openDevice, cpu: cpu.openDevice };

export type Backend = keyof typeof OPENERS;

/** A device of the wanted backend, or of the JavaScript one where the browser has no WebGPU. */
export async function openAvailable(wanted: Backend): Promise<[Backend, Device]> {
  try {
    return [wanted, await OPENERS[wanted]()];
  } catch (error) {
    if (error instanceof UnavailableError) return ["cpu", await OPENERS.cpu()];
    throw error;
  }
}
