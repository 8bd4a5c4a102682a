// Where NVIDIA's libraries may be.
import { codeOf } from "@gpuarray/core/backend";
import { join } from "node:path";

const isWindows = process.platform === "win32";

export const DRIVER = isWindows ? "nvcuda.dll" : "libcuda.so.1";

/** The CUDA versions whose libraries this package knows, newest first. */
const MAJOR_VERSIONS = [13, 12];

/** The driver writes CUDA 12.8 as 12080. */
export const majorOf = (driverVersion: number): number => Math.floor(driverVersion / 1000);

const FILES = {
  nvrtc: (major: number) => (isWindows ? `nvrtc64_${major}0_0.dll` : `libnvrtc.so.${major}`),
  cublas: (major: number) => (isWindows ? `cublas64_${major}.dll` : `libcublas.so.${major}`),
};

/** The paths to try for a library, leaving out versions that are too new for the driver. */
export function candidatesFor(library: keyof typeof FILES, driverMajor: number): string[] {
  const { CUDA_PATH, CUDA_HOME, CONDA_PREFIX } = process.env;
  const inside = (...roots: (string | undefined)[]): string[] =>
    roots.flatMap((root) =>
      root
        ? (isWindows ? ["bin/x64", "bin"] : ["lib64", "lib"]).map((folder) => join(root, folder))
        : [],
    );
  // The empty folder leaves the search to the system's loader.
  const folders = [
    ...inside(CUDA_PATH, CUDA_HOME),
    "",
    ...inside(CONDA_PREFIX, "/usr/local/cuda", "/opt/cuda"),
  ];
  const majors = MAJOR_VERSIONS.filter((major) => major <= driverMajor);
  return folders.flatMap((folder) => majors.map((major) => join(folder, FILES[library](major))));
}

/** What `open` gives for the first path at which it finds a library that will do. */
export function firstUsable<T>(
  paths: readonly string[],
  open: (path: string) => T | undefined,
): T | undefined {
  for (const path of paths) {
    try {
      const opened = open(path);
      if (opened !== undefined) return opened;
    } catch (error) {
      if (codeOf(error) !== "unavailable") throw error;
    }
  }
  return undefined;
}
