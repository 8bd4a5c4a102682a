// Installs this repository's packages as a user does: from tarballs, outside the checkout.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";

/** What a program prints. If it fails, the error holds all of its output. */
export async function run(cwd, program, ...args) {
  try {
    return (await promisify(execFile)(program, args, { cwd })).stdout;
  } catch (cause) {
    throw new Error(`${cause.message}${cause.stdout}`, { cause });
  }
}

/** Runs `npm pack`, and gives the tarballs by the names of their packages. */
async function packInto(destination, cwd, ...args) {
  const report = await run(
    cwd,
    "npm",
    "pack",
    "--json",
    `--pack-destination=${destination}`,
    ...args,
  );
  const tarballs = JSON.parse(report);
  return new Map(tarballs.map(({ name, filename }) => [name, join(destination, filename)]));
}

/** Packs built workspaces, named as in `"core"`, and gives the paths of their tarballs. */
export async function packWorkspaces(names, destination) {
  const each = (option) => names.map((name) => `${option}=@gpuarray/${name}`);
  // The build leaves declarations out, since running needs none.
  await run(".", "npm", "run", "types", "--", ...each("--filter"));
  const tarballs = await packInto(destination, ".", ...each("--workspace"));
  return names.map((name) => tarballs.get(`@gpuarray/${name}`));
}

/** Packs the package in a folder, and gives the path of its tarball. */
export async function packFolder(folder, destination) {
  const [tarball] = (await packInto(destination, folder)).values();
  return tarball;
}

/** Installs tarballs into a folder. Their dependencies come from npm's cache where it has them. */
export function install(folder, tarballs, ...flags) {
  const quickly = ["--prefer-offline", "--no-audit", "--no-fund"];
  return run(folder, "npm", "install", `--prefix=${folder}`, ...quickly, ...flags, ...tarballs);
}
