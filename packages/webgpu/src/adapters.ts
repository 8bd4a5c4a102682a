import {
  ArgumentError,
  UnavailableError,
  type Device,
  type DeviceOptions,
  type DeviceSummary,
} from "@gpuarray/core";
import {
  checkDeviceOptions,
  chooseDevice,
  createDevice,
  listOrNone,
  show,
  type ProfileFinder,
} from "@gpuarray/core/backend";
import { WebGpuBackend, type Provenance } from "./backend.js";
import { capabilitiesOf, summarize } from "./description.js";
import { FRAGMENT_FEATURES } from "./fragments.js";
import { isInstance } from "./interop.js";

/** The options of `openDevice`. */
export interface WebGpuOptions extends DeviceOptions {
  /** A GPUDevice to work on, within its limits and features. It stays the caller's to destroy. */
  readonly gpuDevice?: GPUDevice;
}

/** How an entry point reaches WebGPU. */
export interface Platform extends Pick<Provenance, "raisesErrorsAtOnce"> {
  /** Rejects with `UnavailableError` where there is no WebGPU. */
  gpu(): Promise<GPU>;
  /** What to do when there is no adapter. */
  readonly advice: string;
  /** Is told of each backend that is opened. */
  readonly note?: (backend: WebGpuBackend) => void;
}

/** The defaults are far below what adapters can do. */
const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxComputeWorkgroupSizeZ",
  "maxComputeWorkgroupStorageSize",
  "maxComputeWorkgroupsPerDimension",
] as const;

const WANTED_FEATURES = ["subgroups", "timestamp-query", ...FRAGMENT_FEATURES] as GPUFeatureName[];

/** WebGPU cannot list adapters, only answer requests. Each of these makes one device at most. */
async function findAdapters(platform: Platform): Promise<GPUAdapter[]> {
  const gpu = await platform.gpu();
  const byName = new Map<string, GPUAdapter>();
  for (const powerPreference of ["high-performance", "low-power"] as const) {
    const adapter = await gpu.requestAdapter({ powerPreference });
    if (!adapter) break;
    const { name } = summarize(adapter.info);
    if (!byName.has(name)) byName.set(name, adapter);
  }
  return [...byName.values()];
}

const summarizeAll = (adapters: readonly GPUAdapter[]): DeviceSummary[] =>
  adapters.map(({ info }) => summarize(info));

async function openOwn(platform: Platform, wanted: unknown): Promise<WebGpuBackend> {
  const adapters = await findAdapters(platform);
  if (adapters.length === 0)
    throw new UnavailableError(`WebGPU found no adapter. ${platform.advice}`);
  const adapter = adapters[chooseDevice(summarizeAll(adapters), wanted)];
  const descriptor = {
    requiredLimits: Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])),
    requiredFeatures: WANTED_FEATURES.filter((name) => adapter.features.has(name)),
  };
  const device = await adapter.requestDevice(descriptor).catch((cause: unknown) => {
    throw new UnavailableError(
      `WebGPU could not open its adapter: ${String(cause)}. ${platform.advice}`,
      { cause },
    );
  });
  const provenance = { isBorrowed: false, raisesErrorsAtOnce: platform.raisesErrorsAtOnce };
  return new WebGpuBackend(device, await capabilitiesOf(device, adapter.info), provenance);
}

async function openBorrowed(device: GPUDevice, wanted: unknown): Promise<WebGpuBackend> {
  if (!isInstance(device, "GPUDevice"))
    throw new ArgumentError(`openDevice: gpuDevice must be a GPUDevice, not ${show(device)}.`);
  if (wanted !== undefined)
    throw new ArgumentError("openDevice: gpuDevice already says which device. Leave out device.");
  // Its uncaptured errors are the caller's to hear, so ours must stay in error scopes.
  const provenance = { isBorrowed: true, raisesErrorsAtOnce: false };
  return new WebGpuBackend(device, await capabilitiesOf(device, device.adapterInfo), provenance);
}

export const listDevicesOn = (platform: Platform): Promise<DeviceSummary[]> =>
  listOrNone(async () => summarizeAll(await findAdapters(platform)));

export async function openDeviceOn(
  platform: Platform,
  options?: WebGpuOptions,
  findSaved?: ProfileFinder,
): Promise<Device> {
  const { gpuDevice, device } = checkDeviceOptions(options, "gpuDevice");
  const opening =
    gpuDevice === undefined ? openOwn(platform, device) : openBorrowed(gpuDevice, device);
  const backend = await opening;
  platform.note?.(backend);
  return createDevice(backend, options, findSaved);
}
