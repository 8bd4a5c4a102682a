// Tools that take the packages' code apart: bundlers for Node, Next.js and Jest.
import { copyFileSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { describeOn } from "../backends.js";
import { scratchFolder } from "../scratch-folder.js";
import { install, run } from "./npm.js";
import { TOOLS } from "./tools.js";

const importing = (backend) => `
  import { sum } from "@gpuarray/core";
  import { openDevice } from "@gpuarray/${backend}";
  const six = () => openDevice().then((device) => sum(device.arange(4)).item());`;

const folder = scratchFolder({
  "opencl.mjs": `${importing("opencl")} six().catch(String).then(console.log);`,
  "webgpu.mjs": `${importing("webgpu")} six().catch(String).then(console.log);`,
  "six.test.mjs": `${importing("opencl")} test("six", async () => expect(await six()).toBe(6), 1e5);`,
  "app/layout.jsx": "export default ({ children }) => <html><body>{children}</body></html>;",
  "app/page.jsx": `"use client";
    import { useEffect, useState } from "react";
    ${importing("webgpu")}
    export default function Page() {
      const [total, setTotal] = useState("waiting");
      useEffect(() => void six().then(setTotal), []);
      return <output>{total}</output>;
    }`,
});
const elsewhere = scratchFolder();
const load = createRequire(join(folder, "package.json"));
const bin = (name) => join(folder, "node_modules/.bin", name);

beforeAll(() => {
  const { core, opencl, webgpu } = inject("tarballs");
  const { esbuild, webpack, jest, next } = TOOLS;
  return install(folder, [core, opencl, webgpu, esbuild, webpack, jest, ...next]);
});

function esbuild(entry, file, isExternal) {
  return load("esbuild").build({
    entryPoints: [entry],
    outfile: join(folder, file),
    bundle: true,
    platform: "node",
    format: file.endsWith(".mjs") ? "esm" : "cjs",
    external: isExternal ? ["@gpuarray/*"] : [],
  });
}

async function webpack(entry, filename, isExternal) {
  const stats = await promisify(load("webpack"))({
    entry,
    output: { path: folder, filename },
    mode: "none",
    target: "node",
    externalsType: "commonjs",
    externals: isExternal ? /^@gpuarray\// : [],
  });
  expect(stats.toJson("errors-warnings")).toMatchObject({ errors: [], warnings: [] });
}

/** Runs a file with the packages out of reach, as on a machine that it was deployed to alone. */
function runAlone(file) {
  copyFileSync(join(folder, file), join(elsewhere, file));
  renameSync(join(folder, "node_modules"), join(folder, "away"));
  return run(elsewhere, ["node", file]).finally(() =>
    renameSync(join(folder, "away"), join(folder, "node_modules")),
  );
}

describe.for([
  ["esbuild.cjs", esbuild],
  ["esbuild.mjs", esbuild],
  ["webpack.cjs", webpack],
])("%s", ([file, bundle]) => {
  test.for(["opencl", "webgpu"])("says to mark %s as external, and then works", async (backend) => {
    const entry = join(folder, `${backend}.mjs`);
    await bundle(entry, file, false);
    expect(await runAlone(file)).toMatch(/^UnavailableError: .*"@gpuarray\/\*" as external/s);

    await bundle(entry, file, true);
    const reason = inject("missingBackends")[backend];
    expect(await run(folder, ["node", file])).toBe(
      reason ? `UnavailableError: ${reason}\n` : "6\n",
    );
  });
});

test("Next.js builds a client page, and renders it on the server", async () => {
  expect(await run(folder, [bin("next"), "build"])).not.toMatch(/warning/i);
  const page = readFileSync(join(folder, ".next/server/app/index.html"), "utf8");
  expect(page).toContain("<output>waiting</output>");
});

describeOn("opencl", () => {
  test("works under Jest, with the manual's setting", async () => {
    const setting = { NODE_OPTIONS: "--experimental-vm-modules" };
    const command = [bin("jest"), "--json", "--no-watchman", "--cacheDirectory=cache"];
    expect(JSON.parse(await run(folder, command, setting)).numPassedTests).toBe(1);
  });
});

async function forBrowsers(file) {
  const { outputFiles } = await load("esbuild").build({
    entryPoints: [join(folder, file)],
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  return outputFiles[0];
}

test("the smallest WebGPU program is under 90 KB gzipped", async () => {
  expect(gzipSync((await forBrowsers("webgpu.mjs")).contents).length).toBeLessThan(90_000);
});

test.for([
  ["softwareFloat64", "multiply64"],
  ["grad", "has no gradient rule"],
])("a bundle holds %s only if it imports that", async ([name, mark]) => {
  const program = (names) =>
    `export { ${names} } from "@gpuarray/core"; export * from "@gpuarray/webgpu";`;
  writeFileSync(join(folder, "without.mjs"), program("jit, customVjp"));
  writeFileSync(join(folder, "with.mjs"), program(name));
  expect((await forBrowsers("without.mjs")).text).not.toContain(mark);
  expect((await forBrowsers("with.mjs")).text).toContain(mark);
});
