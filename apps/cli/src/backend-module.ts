// Finds and loads a backend that is not built into the command.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isGpuArray, UnavailableError, type OpenDevice } from "@gpuarray/core";

const resolveFrom = (folder: string, specifier: string): string =>
  createRequire(join(folder, "package.json")).resolve(specifier);

/** The file that a path or a package's name stands for, seen from the user's folder. */
function locate(specifier: string): string {
  const path = resolve(specifier);
  if (!existsSync(path)) return resolveFrom(process.cwd(), specifier);
  const manifest = join(path, "package.json");
  if (!existsSync(manifest)) return resolveFrom(process.cwd(), path);
  // Node applies `exports` only to a package's name, which the package itself may use.
  const { name, exports } = JSON.parse(readFileSync(manifest, "utf8")) as Record<string, unknown>;
  return resolveFrom(path, exports && typeof name === "string" ? name : path);
}

async function load(specifier: string): Promise<{ readonly openDevice?: unknown }> {
  let file: string;
  try {
    file = locate(specifier);
  } catch (cause) {
    const [reason] = (cause as Error).message.split("\n");
    throw new UnavailableError(
      `There is no backend "${specifier}" in ${process.cwd()} (${reason}). Give a built-in ` +
        "backend's name, a module's path, or the name of a package that is installed there.",
      { cause },
    );
  }
  return (await import(pathToFileURL(file).href)) as object;
}

/** The `openDevice` of the module at a path, or of a package installed in the user's folder. */
export const openerOfModule =
  (specifier: string): OpenDevice =>
  async (options) => {
    const { openDevice } = await load(specifier);
    if (typeof openDevice !== "function")
      throw new UnavailableError(`"${specifier}" is not a backend: it exports no openDevice.`);
    const device = await (openDevice as OpenDevice)(options);
    if (device.scope(() => isGpuArray(device.empty(0)))) return device;
    device.dispose();
    throw new UnavailableError(
      `"${specifier}" uses another copy of @gpuarray/core than this command does. ` +
        "Install @gpuarray/cli in the same folder, and run it there with npx.",
    );
  };
