// Finds and loads a backend that is not built into the command.
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isGpuArray, UnavailableError, type DeviceSummary, type OpenDevice } from "@gpuarray/core";
import { moduleResolve } from "import-meta-resolve";

/** What a backend's package exports. */
export interface BackendModule {
  readonly listDevices: () => Promise<DeviceSummary[]>;
  readonly openDevice: OpenDevice;
}

interface Manifest {
  readonly name?: string;
  readonly exports?: unknown;
  readonly main?: string;
}

const resolveFrom = (folder: string, specifier: string): URL =>
  moduleResolve(specifier, pathToFileURL(join(folder, "/")), new Set(["node", "import"]));

/** The file that a path or a package's name stands for, seen from the user's folder. */
function locate(specifier: string): URL {
  if (!existsSync(specifier)) return resolveFrom(".", specifier);
  if (statSync(specifier).isFile()) return pathToFileURL(specifier);
  const manifest = readFileSync(join(specifier, "package.json"), "utf8");
  const { name, exports, main = "index.js" } = JSON.parse(manifest) as Manifest;
  // Node applies `exports` only to a package's name, which the package itself may use.
  return resolveFrom(specifier, exports && name ? name : `./${main}`);
}

async function load(specifier: string): Promise<BackendModule> {
  let file: URL;
  try {
    file = locate(specifier);
  } catch (cause) {
    throw new UnavailableError(
      `There is no backend "${specifier}" here (${(cause as Error).message}). Give a backend ` +
        "that gpuarray devices lists, a module's path, or the name of an installed package.",
      { cause },
    );
  }
  const module = (await import(file.href)) as BackendModule;
  for (const name of ["openDevice", "listDevices"] as const) {
    if (typeof module[name] !== "function")
      throw new UnavailableError(`"${specifier}" is not a backend: it exports no ${name}.`);
  }
  return module;
}

/** The module at a path, or a package installed in the user's folder. It loads at the first call. */
export const outsideBackend = (specifier: string): BackendModule => ({
  listDevices: async () => (await load(specifier)).listDevices(),
  async openDevice(options) {
    const device = await (await load(specifier)).openDevice(options);
    if (device.scope(() => isGpuArray(device.empty(0)))) return device;
    device.dispose();
    throw new UnavailableError(
      `"${specifier}" uses another copy of @gpuarray/core than this command does. ` +
        "Install @gpuarray/cli in the same folder, and run it there with npx.",
    );
  },
});
