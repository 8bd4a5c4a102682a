import { UnavailableError, type Device, type DeviceSummary, type OpenDevice } from "@gpuarray/core";
import * as cpu from "@gpuarray/cpu";
import * as cuda from "@gpuarray/cuda";
import * as opencl from "@gpuarray/opencl";
import * as webgpu from "@gpuarray/webgpu";
import { openerOfModule } from "./backend-module.js";

interface BackendModule {
  listDevices(): Promise<DeviceSummary[]>;
  readonly openDevice: OpenDevice;
}

export const BACKENDS = { cuda, opencl, webgpu, cpu } satisfies Record<string, BackendModule>;

export type BackendName = keyof typeof BACKENDS;

export const BACKEND_NAMES = Object.keys(BACKENDS) as BackendName[];

const isBuiltIn = (backend: string): backend is BackendName => Object.hasOwn(BACKENDS, backend);

/** The options by which a command is told its device. */
export interface DeviceChoice {
  /** A built-in backend's name, a module's path, or an installed package's name. */
  readonly backend: string;
  readonly device?: number | string;
  readonly cublas?: boolean;
}

export function openerFor({ backend, device, cublas }: DeviceChoice): OpenDevice {
  if (backend === "cuda") return (options) => cuda.openDevice({ device, cublas, ...options });
  const open = isBuiltIn(backend) ? BACKENDS[backend].openDevice : openerOfModule(backend);
  return (options) => open({ device, ...options });
}

/** A backend's default device, or the error that says how to get it. */
export async function tryToOpen(backend: string): Promise<Device | UnavailableError> {
  try {
    return await openerFor({ backend })();
  } catch (error) {
    if (error instanceof UnavailableError) return error;
    throw error;
  }
}
