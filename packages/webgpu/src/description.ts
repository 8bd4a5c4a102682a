// What a GPUDevice can do, in core's terms.
import type { DeviceSummary, ProfileOption } from "@gpuarray/core";
import type { BackendDescription } from "@gpuarray/core/backend";
import { fragmentsOf } from "./fragments.js";
import { IMMEDIATE_BYTES, MAX_ARGUMENT_BYTES, type Language } from "./programs.js";

export interface Capabilities {
  readonly description: BackendDescription;
  readonly language: Language;
}

/** For a vendor or a device, Deno gives the PCI number in decimal. */
const NVIDIA = ["nvidia", String(0x10de)];
const isNumber = (text: string): boolean => /^\d+$/.test(text);

function profileOf({ kind }: DeviceSummary, { vendor }: GPUAdapterInfo): ProfileOption {
  // Software renderers run a group's threads in vector lanes, which one thread would leave idle.
  if (kind === "cpu") return { base: "cpu", groupSize: 8 };
  return NVIDIA.includes(vendor) ? "nvidia" : "gpu";
}

export function summarize(info: GPUAdapterInfo): DeviceSummary {
  const names = [info.device, info.description, `${info.vendor} ${info.architecture}`.trim()];
  const name = names.find((text) => text && !isNumber(text)) ?? "WebGPU adapter";
  const isSoftware =
    info.isFallbackAdapter || /llvmpipe|swiftshader|software/i.test(`${name} ${info.architecture}`);
  return { backend: "webgpu", name, kind: isSoftware ? "cpu" : "gpu" };
}

/** A caller's GPUDevice comes without the `GPU` that lists language features, so ask its compiler. */
async function speaks(device: GPUDevice, languageFeature: string): Promise<boolean> {
  device.pushErrorScope("validation");
  device.createShaderModule({ code: `requires ${languageFeature};` });
  return (await device.popErrorScope()) === null;
}

/** Shuffles need one size of subgroup, and `subgroup_id` to number the threads by. */
async function subgroupSizeOf(device: GPUDevice, info: GPUAdapterInfo): Promise<number> {
  const { subgroupMinSize = 1, subgroupMaxSize } = info;
  const isFixed = device.features.has("subgroups") && subgroupMinSize === subgroupMaxSize;
  return isFixed && (await speaks(device, "subgroup_id")) ? subgroupMinSize : 1;
}

export async function capabilitiesOf(
  device: GPUDevice,
  info: GPUAdapterInfo,
): Promise<Capabilities> {
  const { limits } = device;
  const [subgroupSize, hasImmediates] = await Promise.all([
    subgroupSizeOf(device, info),
    limits.maxImmediateSize >= IMMEDIATE_BYTES && speaks(device, "immediate_address_space"),
  ]);
  const groups = limits.maxComputeWorkgroupsPerDimension;
  const summary = summarize(info);
  // Dawn names a Vulkan driver here. Others for the same GPU may round differently.
  const hasNvidiaDriver = info.description.startsWith("NVIDIA:");
  const description: BackendDescription = {
    ...summary,
    profile: profileOf(summary, info),
    flushesSubnormals: true,
    dialect: "wgsl",
    // WGSL's own maths functions are loose or undefined over much of their range.
    target: {
      float64: false,
      int64: false,
      narrowCells: false,
      subgroupSize,
      operators: hasNvidiaDriver ? ["exp"] : [],
      calls: true,
      fragments: await fragmentsOf(device, info, subgroupSize),
    },
    limits: {
      // Positions are int32, also in an array of bytes.
      maxBufferBytes: Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize, 2 ** 31),
      maxBuffers: limits.maxStorageBuffersPerShaderStage,
      maxArgumentBytes: MAX_ARGUMENT_BYTES,
      maxGroupSize: Math.min(
        limits.maxComputeInvocationsPerWorkgroup,
        limits.maxComputeWorkgroupSizeX,
      ),
      maxSharedBytes: limits.maxComputeWorkgroupStorageSize,
      maxGrid: [groups, groups, groups],
      maxGroupShape: [
        limits.maxComputeWorkgroupSizeX,
        limits.maxComputeWorkgroupSizeY,
        limits.maxComputeWorkgroupSizeZ,
      ],
    },
  };
  return { description, language: { hasImmediates, hasNvidiaDriver } };
}
