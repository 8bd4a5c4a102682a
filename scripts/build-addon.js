// Builds the addon of the package in the current folder into prebuilds/. Without a compiler the
// rest of the project still works, so a failure is only reported: `openDevice` says how to mend it.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

const [name] = process.argv.slice(2);
const addon = join("prebuilds", `${process.platform}-${process.arch}`, `${name}.node`);
const sources = ["native", "../core/include"].flatMap((folder) =>
  readdirSync(folder)
    .filter((file) => file !== "build")
    .map((file) => join(folder, file)),
);
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (sources.some((source) => modified(source) > modified(addon))) {
  rmSync(addon, { force: true });
  const command = "node-gyp rebuild --directory native --loglevel error";
  if (spawnSync(command, { shell: true, stdio: "inherit" }).status === 0) {
    mkdirSync(dirname(addon), { recursive: true });
    copyFileSync(join("native", "build", "Release", `${name}.node`), addon);
  } else if (process.argv.includes("--required")) {
    process.exitCode = 1;
  } else {
    console.warn(`The ${name} addon was not built, so that backend will be skipped.`);
  }
}
