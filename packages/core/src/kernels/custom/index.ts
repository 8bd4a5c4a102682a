export type {
  KernelArray,
  KernelBuilder,
  KernelInput,
  KernelVariable,
} from "../../api/kernel-builder.js";
export type {
  GpuKernel,
  KernelArguments,
  KernelDefinition,
  KernelLimits,
  KernelParams,
  LaunchOptions,
  Schedule,
} from "../../api/kernel.js";
export { kernel, type KernelOptions } from "./kernel.js";
export { rawKernel, type RawKernelOptions } from "./raw-kernel.js";
