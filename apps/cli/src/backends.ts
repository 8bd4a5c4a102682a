import { UnavailableError, type Device, type DeviceSummary, type OpenDevice } from "@gpuarray/core";
import * as cpu from "@gpuarray/cpu";
import * as cuda from "@gpuarray/cuda";
import * as opencl from "@gpuarray/opencl";
import * as webgpu from "@gpuarray/webgpu";

interface BackendModule {
  listDevices(): Promise<DeviceSummary[]>;
  readonly openDevice: OpenDevice;
}

export const BACKENDS = { cuda, opencl, webgpu, cpu } satisfies Record<string, BackendModule>;

export type BackendName = keyof typeof BACKENDS;

export const BACKEND_NAMES = Object.keys(BACKENDS) as BackendName[];

/** A backend's default device, or the error that says how to get it. */
export async function tryToOpen(name: BackendName): Promise<Device | UnavailableError> {
  try {
    return await BACKENDS[name].openDevice();
  } catch (error) {
    if (error instanceof UnavailableError) return error;
    throw error;
  }
}

/** The options by which a command is told its device. */
export interface DeviceChoice {
  readonly backend: BackendName;
  readonly cublas: boolean;
}

export const openerFor =
  ({ backend, cublas }: DeviceChoice): OpenDevice =>
  (options) =>
    backend === "cuda"
      ? cuda.openDevice({ ...options, cublas })
      : BACKENDS[backend].openDevice(options);
