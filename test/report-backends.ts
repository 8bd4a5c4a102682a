// Finds out once which devices the backends run on, says how to get the rest, and fails if a required one is missing.
import { UnavailableError } from "@gpuarray/core";

export const required = (process.env.GPUARRAY_REQUIRE ?? "").split(",");

export default async function setup(project) {
  const missing = {};
  for (const name of ["cuda", "opencl", "webgpu", "wasm", "cpu"]) {
    try {
      const device = await (await import(`@gpuarray/${name}`)).openDevice();
      console.log(`Testing ${name} on ${device.info.name}`);
      device.dispose();
    } catch (error) {
      if (!(error instanceof UnavailableError) || required.includes(name)) throw error;
      missing[name] = error.message;
    }
  }
  project.provide("missingBackends", missing);
  return () => {
    for (const [name, advice] of Object.entries(missing)) console.log(`Skipped ${name}: ${advice}`);
  };
}
