// What `gpuarray bench` shares with the comparison of other libraries, in bench/.
import { spawnSync } from "node:child_process";
import type { Device } from "@gpuarray/core";
import { Option, type Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { SUITE_NAMES } from "../bench/catalogue.js";
import type { Report } from "../bench/report.js";
import { DEFAULT_BATCH_MILLISECONDS } from "../bench/timing.js";
import type { Workload } from "../bench/workload.js";
import { parsePositive } from "../options.js";

export const withBenchOptions = (command: Command): Command =>
  command
    .addOption(
      new Option("--suite <name>", "which workloads; targets has the common operations")
        .choices(SUITE_NAMES)
        .default("targets"),
    )
    .option("--shrink <n>", "divide each side of a matrix by n, for a CPU", parsePositive, 1)
    .option("--batch <ms>", "the least time of a batch", parsePositive, DEFAULT_BATCH_MILLISECONDS);

/** Turns off our program cache and the drivers', if a first call is timed. No driver may be open yet. */
export function bypassCachesFor(workloads: readonly Workload[]): void {
  if (!workloads.some(({ isCold }) => isCold)) return;
  Object.assign(process.env, {
    GPUARRAY_CACHE: "off",
    CUDA_CACHE_DISABLE: "1",
    __GL_SHADER_DISK_CACHE: "0",
    MESA_SHADER_CACHE_DISABLE: "true",
    POCL_KERNEL_CACHE: "0",
  });
}

function nvidiaDriver(): string | undefined {
  const query = ["--query-gpu=driver_version", "--format=csv,noheader"];
  const { status, stdout } = spawnSync("nvidia-smi", query, { encoding: "utf8" });
  return status === 0 ? stdout.split("\n")[0] : undefined;
}

export const versionsOf = ({ info }: Device): Report["versions"] => ({
  gpuarray: manifest.version,
  Node: process.versions.node,
  BLAS: info.features.vendorBlas,
  driver: /nvidia/i.test(info.name) ? nvidiaDriver() : undefined,
});
