// `@gpuarray/core/build-addon`. It is plain JavaScript because npm runs a workspace's install
// script before anything is built.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const HEADERS = fileURLToPath(new URL("../include", import.meta.url));

/** Another process tries, since a binary for another C library may crash the one that loads it. */
const loads = (addon) =>
  spawnSync(process.execPath, ["--eval", "require(process.argv[1])", addon]).status === 0;

/** Only a checkout's sources change. An installed package's files have the times of unpacking. */
function isStale(addon) {
  if (!existsSync("src")) return false;
  const sources = ["native", HEADERS].flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => file !== "build")
      .map((file) => join(folder, file)),
  );
  return sources.some((source) => statSync(source).mtimeMs > statSync(addon).mtimeMs);
}

/**
 * Builds native/binding.gyp of the package in the current folder into prebuilds/, unless the addon
 * there will do. Without a compiler all else still works, so only `--required` makes a failure fatal.
 */
export function buildAddon(name) {
  const addon = resolve("prebuilds", `${process.platform}-${process.arch}`, `${name}.node`);
  if (loads(addon) && !isStale(addon)) return;

  rmSync(addon, { force: true });
  const command = "node-gyp rebuild --directory native --jobs max --loglevel error";
  if (spawnSync(command, { shell: true, stdio: "inherit" }).status === 0) {
    mkdirSync(dirname(addon), { recursive: true });
    copyFileSync(join("native", "build", "Release", `${name}.node`), addon);
  } else {
    console.warn(`The ${name} addon was not built, so that backend is unavailable.`);
    if (process.argv.includes("--required")) process.exitCode = 1;
  }
}
