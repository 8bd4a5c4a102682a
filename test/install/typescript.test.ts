// The declarations, without `skipLibCheck`, across the range of TypeScript that the manual states.
import { readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { scratchFolder } from "../scratch-folder.js";
import { install, run } from "./npm.js";
import { TYPESCRIPTS } from "./tools.js";

const typed = (backend) => `
  import { sum, type GpuArray } from "@gpuarray/core";
  import { openDevice } from "@gpuarray/${backend}";

  export async function main() {
    using device = await openDevice();
    using total: GpuArray<"float32"> = sum(device.ones(4));
    // @ts-expect-error It would pass if the declarations had decayed to \`any\`.
    total satisfies GpuArray<"int32">;
  }`;

const folder = scratchFolder({
  "package.json": '{ "type": "module" }',
  "cpu.ts": typed("cpu"),
  "required.cts": typed("cpu"),
  "entries.ts": [
    "core/backend",
    "core/conformance",
    "core/library",
    "core/node",
    ...["linalg", "fft", "sparse"].flatMap((name) => [name, `${name}/conformance`]),
    "cuda",
    "opencl",
  ]
    .map((entry, i) => `export * as e${i} from "@gpuarray/${entry}";`)
    .join(""),
  "npy.ts": 'export * from "@gpuarray/npy"; export * from "@gpuarray/sparse/npz";',
  "webgpu.ts": `${typed("webgpu")}
    import { gpuDeviceOf } from "@gpuarray/webgpu";

    export async function draw(canvas: HTMLCanvasElement): Promise<GPUBuffer> {
      const device = gpuDeviceOf(await openDevice());
      canvas.getContext("webgpu")?.configure({ device, format: "rgba8unorm" });
      return device.createBuffer({ size: 16, usage: GPUBufferUsage.VERTEX });
    }`,
});

beforeAll(() => {
  const packages = readdirSync("packages").map((name) => inject("tarballs")[name]);
  const compilers = Object.values(TYPESCRIPTS).map((v) => `ts-${v}@npm:typescript@${v}`);
  return install(folder, ["--ignore-scripts", ...packages, ...compilers]);
});

function errorsOf(version, options, files) {
  const compilerOptions = { target: "ES2022", strict: true, noEmit: true, types: [], ...options };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
  return run(folder, ["node", `node_modules/ts-${version}/bin/tsc`]);
}

const { oldest, oldestForNpy, six, newest } = TYPESCRIPTS;
const ALONE = { module: "nodenext", lib: ["ES2022"] };

describe.for([
  [oldest, []],
  [newest, ["npy.ts", "required.cts"]],
])("TypeScript %s", ([version, more]) => {
  const files = ["cpu.ts", "entries.ts", ...more];

  // WebGPU's declarations bring in the DOM's, which the others must do without.
  test("needs neither the DOM's types nor Node's", async () => {
    expect(await errorsOf(version, ALONE, files)).toBe("");
    expect(await errorsOf(version, ALONE, ["webgpu.ts"])).toBe("");
  });

  test.for([
    ["Node's types", { ...ALONE, types: ["node"], typeRoots: [resolve("node_modules/@types")] }],
    ["a bundler and the DOM", { module: "preserve", lib: ["ES2022", "ESNext.Disposable", "DOM"] }],
    ["--module commonjs", { module: "commonjs" }],
  ])("works with %s", async ([, options]) => {
    expect(await errorsOf(version, options, [...files, "webgpu.ts"])).toBe("");
  });
});

test.for([
  [oldestForNpy, "npy.ts"],
  [six, "webgpu.ts"],
])("TypeScript %s accepts %s", async ([version, file]) => {
  expect(await errorsOf(version, ALONE, [file])).toBe("");
});
