import { UnavailableError } from "@gpuarray/core";

/**
 * Dawn's guards against untrusted shaders, which core's kernels do not need, and CUDA and OpenCL do
 * not have. Validation stays on, and so does the clearing of new buffers, which the pool makes rare.
 */
const UNGUARDED = [
  // Clamps on every array index, and a counter in each loop that Tint cannot prove finite.
  "disable_robustness",
  "disable_workgroup_init",
  // Tests for a zero divisor and for overflow before each integer division.
  "disable_polyfills_on_integer_div_and_mod",
];

const FLAGS = [
  `enable-dawn-features=${UNGUARDED.join()}`,
  // It rounds timestamps to 65 µs.
  "disable-dawn-features=timestamp_quantization",
];

/** Node crashes if this is collected while a device is in use, so the module holds it. */
let dawn: Promise<GPU> | undefined;

async function createDawn(): Promise<GPU> {
  try {
    return (await import("webgpu")).create(FLAGS);
  } catch (cause) {
    throw new UnavailableError(
      `The webgpu package did not load: ${String(cause)}. Install it again.`,
      { cause },
    );
  }
}

export const loadDawn = (): Promise<GPU> => (dawn ??= createDawn());
