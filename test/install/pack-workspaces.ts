// Packs every workspace once, for all the tests to install.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pack } from "./npm.js";

export default async function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), "gpuarray-"));
  project.provide("tarballs", await pack(".", folder, "--workspaces"));
  return () => rmSync(folder, { recursive: true });
}
