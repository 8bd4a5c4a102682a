import { UnavailableError } from "@gpuarray/core";
import { MATH_OPERATORS, ptxFragments, type BackendDescription } from "@gpuarray/core/backend";
import { LIBRARY, loadAddon } from "./addon.js";

export interface OpenClDevice extends BackendDescription {
  /** Its place among all the devices that the addon describes. */
  readonly index: number;
  /** Why it cannot run kernels, if so. */
  readonly flaw: string | undefined;
  /** Neither a CPU nor a GPU. Most often it is an emulator of an FPGA, which runs on the CPU. */
  readonly isAccelerator: boolean;
  /** NVIDIA's compiler fits a kernel to the group that it requires, whatever limit it then reports. */
  readonly fitsAnyGroup: boolean;
  /** OpenCL requires it, but Oclgrind crashes. */
  readonly buildsOnThreads: boolean;
  readonly buildOptions: string;
  /** Whether float32 division and square roots are correctly rounded. */
  readonly roundsDivision: boolean;
  /** Tells apart the devices and drivers that may not share a binary. */
  readonly identity: string;
}

/** `cl_device_info`. */
export const INFO = {
  type: 0x1000,
  vendorId: 0x1001,
  maxGroupSize: 0x1004,
  maxGroupShape: 0x1005,
  maxAllocation: 0x1010,
  maxParameterBytes: 0x1017,
  singleConfig: 0x101b,
  localBytes: 0x1023,
  isAvailable: 0x1027,
  hasCompiler: 0x1028,
  name: 0x102b,
  vendor: 0x102c,
  driverVersion: 0x102d,
  profile: 0x102e,
  version: 0x102f,
  extensions: 0x1030,
};

const NVIDIA_VENDOR_ID = 0x10de;
const [CPU_TYPE, GPU_TYPE] = [1 << 1, 1 << 2];
const HAS_SUBNORMALS = 1 << 0;
const CAN_ROUND_DIVISION = 1 << 7;

/** The specification lets these be over 4 ULP out, so float32 takes core's own. */
const LOOSE: readonly string[] = ["pow", "tan", "atan", "atan2", "tanh", "atanh"];

const MATHS = MATH_OPERATORS.map((name) =>
  LOOSE.includes(name) ? (`${name}:float64` as const) : name,
);

const PROFILES = {
  // Under this compiler, weaving makes products of transposed matrices half as slow again.
  nvidia: { base: "nvidia", tileWeave: 1 },
  gpu: "gpu",
  // With compiled code, copying into a tile is much of the time, and a wider tile copies less.
  cpu: { base: "cpu", tileThreads: 16 },
} as const;

const ADVICE =
  "Install your GPU's OpenCL driver, or PoCL to run on the CPU (on Debian, apt install pocl-opencl-icd).";

function flawOf(version: string, isAvailable: number, hasCompiler: number): string | undefined {
  if (/^OpenCL 1\.[01]\b/.test(version)) return `has ${version}, and 1.2 is needed`;
  if (!isAvailable) return "is not available";
  return hasCompiler ? undefined : "has no compiler";
}

function describe(answers: readonly Buffer[], index: number): OpenClDevice {
  const answer = (key: keyof typeof INFO): Buffer => answers[Object.keys(INFO).indexOf(key)];
  const text = (key: keyof typeof INFO): string =>
    answer(key).toString().replaceAll("\0", "").trim();
  const number = (key: keyof typeof INFO): number =>
    answer(key).readUIntLE(0, Math.min(6, answer(key).length));
  const longest = (axis: number): number => answer("maxGroupShape").readUInt32LE(8 * axis);
  // A simulator may claim every type.
  const type = number("type") & (CPU_TYPE | GPU_TYPE);
  const kind = type === GPU_TYPE ? "gpu" : "cpu";
  const isNvidia = number("vendorId") === NVIDIA_VENDOR_ID;
  const roundsDivision = (number("singleConfig") & CAN_ROUND_DIVISION) !== 0;
  // A quarter of the space for parameters goes to the buffers' pointers.
  const maxBuffers = Math.floor(number("maxParameterBytes") / 32);
  return {
    backend: "opencl",
    dialect: "opencl",
    name: text("name"),
    kind,
    index,
    flaw: flawOf(text("version"), number("isAvailable"), number("hasCompiler")),
    isAccelerator: type === 0,
    fitsAnyGroup: isNvidia,
    buildsOnThreads: !text("name").startsWith("Oclgrind"),
    profile: isNvidia ? PROFILES.nvidia : PROFILES[kind],
    identity: (["vendor", "name", "version", "driverVersion"] as const).map(text).join("\n"),
    flushesSubnormals: !(number("singleConfig") & HAS_SUBNORMALS),
    roundsDivision,
    buildOptions: `-cl-std=CL1.2 -w${roundsDivision ? " -cl-fp32-correctly-rounded-divide-sqrt" : ""}`,
    target: {
      float64: text("extensions").includes("cl_khr_fp64"),
      int64: text("profile") === "FULL_PROFILE",
      narrowCells: true,
      subgroupSize: 1,
      operators: [...MATHS, "mulHigh", "halfToFloat", "floatToHalf"],
      atomics: text("extensions").includes("cl_khr_int64_base_atomics")
        ? ["add:uint64", "exchange:uint64", "compareExchange:uint64"]
        : [],
      pointers: true,
      calls: true,
      // An older GPU's compiler rejects the shapes that it lacks, and core then tries the next.
      fragments: isNvidia ? ptxFragments() : [],
    },
    limits: {
      maxBufferBytes: number("maxAllocation"),
      maxBuffers,
      maxArgumentBytes: number("maxParameterBytes") - 8 * maxBuffers,
      maxGroupSize: number("maxGroupSize"),
      maxSharedBytes: number("localBytes"),
      // Some drivers count the threads along an axis in 32 bits.
      maxGrid: [2 ** 21, 65535, 65535],
      maxGroupShape: [longest(0), longest(1), longest(2)],
    },
  };
}

/** The devices that can run kernels, with accelerators last. */
export function findDevices(): OpenClDevice[] {
  const addon = loadAddon();
  const drivers = process.env.OCL_ICD_FILENAMES;
  let devices: OpenClDevice[];
  try {
    devices = addon.describeDevices(LIBRARY, Object.values(INFO)).map(describe);
  } catch (cause) {
    throw new UnavailableError(`OpenCL did not start (${(cause as Error).message}). ${ADVICE}`, {
      cause,
    });
  } finally {
    // Khronos's loader cuts this list short in place, which would hide GPUs from child processes.
    if (drivers) process.env.OCL_ICD_FILENAMES = drivers;
  }
  const usable = devices.filter(({ flaw }) => !flaw);
  if (usable.length > 0) return usable.sort((a, b) => +a.isAccelerator - +b.isAccelerator);
  const flaws = devices.map(({ name, flaw }) => `${name} ${flaw}.`).join(" ");
  throw new UnavailableError(`${flaws || "OpenCL has no devices."} ${ADVICE}`);
}
