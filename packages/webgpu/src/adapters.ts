import {
  UnavailableError,
  type Device,
  type DeviceOptions,
  type DeviceSummary,
} from "@gpuarray/core";
import { checkDeviceOptions, chooseDevice, createDevice, listOrNone } from "@gpuarray/core/backend";
import { WebGpuBackend } from "./backend.js";

/** How an entry point reaches WebGPU. */
export interface Platform {
  /** Rejects with `UnavailableError` where there is no WebGPU. */
  gpu(): Promise<GPU>;
  /** What to do when there is no adapter. */
  readonly advice: string;
}

/** The defaults are far below what adapters can do. */
const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupStorageSize",
  "maxComputeWorkgroupsPerDimension",
] as const;

function summarize({ info }: GPUAdapter): DeviceSummary {
  const name =
    info.device ||
    info.description ||
    `${info.vendor} ${info.architecture}`.trim() ||
    "WebGPU adapter";
  const isSoftware =
    info.isFallbackAdapter || /llvmpipe|swiftshader|software/i.test(`${name} ${info.architecture}`);
  return { backend: "webgpu", name, kind: isSoftware ? "cpu" : "gpu" };
}

/** WebGPU cannot list adapters, only answer requests. Each of these makes one device at most. */
async function findAdapters(platform: Platform): Promise<GPUAdapter[]> {
  const gpu = await platform.gpu();
  const byName = new Map<string, GPUAdapter>();
  for (const powerPreference of ["high-performance", "low-power"] as const) {
    const adapter = await gpu.requestAdapter({ powerPreference });
    if (!adapter) break;
    const { name } = summarize(adapter);
    if (!byName.has(name)) byName.set(name, adapter);
  }
  return [...byName.values()];
}

export const listDevicesOn = (platform: Platform): Promise<DeviceSummary[]> =>
  listOrNone(async () => (await findAdapters(platform)).map(summarize));

export async function openDeviceOn(platform: Platform, options?: DeviceOptions): Promise<Device> {
  const wanted = checkDeviceOptions(options).device;
  const adapters = await findAdapters(platform);
  if (adapters.length === 0)
    throw new UnavailableError(`WebGPU found no adapter. ${platform.advice}`);
  const adapter = adapters[chooseDevice(adapters.map(summarize), wanted)];
  const requiredLimits = Object.fromEntries(
    RAISED_LIMITS.map((name) => [name, adapter.limits[name]]),
  );
  const device = await adapter.requestDevice({ requiredLimits }).catch((cause: unknown) => {
    throw new UnavailableError(
      `WebGPU could not open its adapter: ${String(cause)}. ${platform.advice}`,
      { cause },
    );
  });
  return createDevice(new WebGpuBackend(device, summarize(adapter)), options);
}
