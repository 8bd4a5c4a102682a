import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { UnavailableError } from "../errors.js";

/**
 * Loads the addon that `@gpuarray/core/build-addon` built for a package, or throws an
 * `UnavailableError` that says how to build it.
 *
 * @param name - The addon's `target_name` in binding.gyp.
 * @param packageUrl - The package's folder.
 */
export function requireAddon(name: string, packageUrl: URL): unknown {
  const folder = resolve(fileURLToPath(packageUrl));
  const platform = `${process.platform}-${process.arch}`;
  try {
    return createRequire(packageUrl)(join(folder, "prebuilds", platform, `${name}.node`));
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const problem =
      code === "MODULE_NOT_FOUND" ? `is not built for ${platform}` : `did not load (${message})`;
    // Unlike `npm rebuild`, this works where install scripts are off, and in a checkout.
    throw new UnavailableError(
      `The ${name} addon ${problem}. Install a C++ compiler, make and Python, ` +
        `then run \`npm run addon --prefix "${folder}"\`.`,
      { cause },
    );
  }
}
