import { UnavailableError } from "@gpuarray/core";

const FLAGS = [
  // Core's kernels stay inside their arrays, and a clamp on every index is dear. The other guards
  // stay: without Tint's own `%`, NVIDIA's driver gets negative remainders wrong. The other two
  // toggles bring tensor cores.
  "enable-dawn-features=disable_robustness,allow_unsafe_apis,vulkan_enable_f16_on_nvidia",
  // It rounds timestamps to 65 µs.
  "disable-dawn-features=timestamp_quantization",
];

/** Node crashes if this is collected while a device is in use, so the module holds it. */
let dawn: Promise<GPU> | undefined;

async function createDawn(): Promise<GPU> {
  try {
    // Next.js bundles this entry too, to render a client page on the server, and Dawn is a binary.
    return (await import(/* webpackIgnore: true */ "webgpu")).create(FLAGS);
  } catch (cause) {
    throw new UnavailableError(
      `The webgpu package did not load: ${String(cause)}. If this program is a bundle, ` +
        `mark "@gpuarray/*" as external. Otherwise install it again.`,
      { cause },
    );
  }
}

export const loadDawn = (): Promise<GPU> => (dawn ??= createDawn());
