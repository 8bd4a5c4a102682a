import { softwareFloat64, UnavailableError, type Device, type OpenDevice } from "@gpuarray/core";
import * as cpu from "@gpuarray/cpu";
import * as cuda from "@gpuarray/cuda";
import * as opencl from "@gpuarray/opencl";
import * as wasm from "@gpuarray/wasm";
import * as webgpu from "@gpuarray/webgpu";
import { outsideBackend, type BackendModule } from "./backend-module.js";

export const BACKENDS = { cuda, opencl, webgpu, wasm, cpu } satisfies Record<string, BackendModule>;

export type BackendName = keyof typeof BACKENDS;

export const BACKEND_NAMES = Object.keys(BACKENDS) as BackendName[];

/** A backend by its built-in name, its module's path, or its package's name. */
export const backendOf = (backend: string): BackendModule =>
  Object.hasOwn(BACKENDS, backend) ? BACKENDS[backend as BackendName] : outsideBackend(backend);

/** The options by which a command is told its device. */
export interface DeviceChoice {
  readonly backend: string;
  readonly device?: number | string;
  readonly cublas?: boolean;
  readonly softwareFloat64?: boolean;
}

export function openerFor(choice: DeviceChoice): OpenDevice {
  const { backend, device, cublas } = choice;
  const own = {
    device,
    ...(backend === "cuda" && { cublas }),
    ...(choice.softwareFloat64 && { float64: softwareFloat64 }),
  };
  return (options) => backendOf(backend).openDevice({ ...own, ...options });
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
