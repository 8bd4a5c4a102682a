// Finds out once which backends can run, says how to get the rest, and fails if a required one is missing.
import { UnavailableError } from "@gpuarray/core";

export const required = (process.env.GPUARRAY_REQUIRE ?? "").split(",");

export default async function setup(project) {
  const missing = {};
  for (const name of ["cuda", "opencl", "webgpu", "cpu"]) {
    try {
      (await (await import(`@gpuarray/${name}`)).openDevice()).dispose();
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
