// Bun and Deno. Deno's WebGPU is the one in Firefox, whose WGSL compiler is stricter than Dawn's.
import { join } from "node:path";
import { beforeAll, expect, inject, test } from "vitest";
import { describeOn } from "../backends.js";
import { scratchFolder } from "../scratch-folder.js";
import { install, run } from "./npm.js";
import { TOOLS } from "./tools.js";

const folder = scratchFolder({
  // The transfer is large enough for the addon's threads to help with it.
  "opencl.mjs": `
    import { openDevice } from "@gpuarray/opencl";
    const device = await openDevice();
    const doubled = await device.array(new Int32Array(2 ** 20).fill(21)).mul(2).data();
    console.log([...new Set(doubled)].join());`,
  "wasm.mjs": `
    import { openDevice } from "@gpuarray/wasm";
    const device = await openDevice({ threads: 2 });
    console.log(await device.ones([2048, 2048]).sum().item() + "");`,
  "cuda.mjs": `
    import { openDevice } from "@gpuarray/cuda";
    console.log(await openDevice().then(({ info }) => info.backend, ({ message }) => message));`,
  "borrow.mjs": `
    import { openDevice, wrap } from "@gpuarray/webgpu";
    const gpuDevice = await (await navigator.gpu.requestAdapter()).requestDevice();
    const buffer = gpuDevice.createBuffer({ size: 16, usage: GPUBufferUsage.STORAGE });
    const device = await openDevice({ gpuDevice });
    const values = await wrap(device, buffer, { dtype: "int32", shape: 2 }).add(7).toArray();
    console.log(JSON.stringify({ ...device.info, values }));`,
  "conformance.mjs": `
    import { ConformanceSuite } from "@gpuarray/core/conformance";
    import { openDevice } from "@gpuarray/webgpu";
    const suite = new ConformanceSuite(openDevice);
    const results = [];
    for (const name of suite.names) results.push(await suite.run(name));
    suite.close();
    console.log(JSON.stringify(results));`,
});

const RUNTIMES = { bun: [], deno: ["run", "--allow-all"] };
const runOn = (runtime, file) =>
  run(folder, [join(folder, "node_modules/.bin", runtime), ...RUNTIMES[runtime], file], {
    DENO_DIR: join(folder, "cache"),
  });

beforeAll(() => {
  const { core, cuda, opencl, wasm, webgpu } = inject("tarballs");
  return install(folder, [core, cuda, opencl, wasm, webgpu, TOOLS.bun, TOOLS.deno]);
});

test.for(Object.keys(RUNTIMES))("on %s, the CUDA addon gets as far as on Node", async (runtime) => {
  expect(await runOn(runtime, "cuda.mjs")).toBe(`${inject("missingBackends").cuda ?? "cuda"}\n`);
});

test.for(Object.keys(RUNTIMES))("wasm works on %s", async (runtime) => {
  expect(await runOn(runtime, "wasm.mjs")).toBe(`${2 ** 22}\n`);
});

describeOn("opencl", () => {
  test.for(Object.keys(RUNTIMES))("works on %s", async (runtime) => {
    expect(await runOn(runtime, "opencl.mjs")).toBe("42\n");
  });
});

describeOn("webgpu", ({ listDevices }) => {
  test("works on Deno's own GPUDevice and GPUBuffer, and says what they are on", async () => {
    const [{ kind }] = await listDevices();
    const name = expect.stringMatching(/[a-z]/i);
    expect(JSON.parse(await runOn("deno", "borrow.mjs"))).toMatchObject({
      kind,
      name,
      values: [7, 7],
    });
  });

  test("passes the quick tier on Deno", async () => {
    const results = JSON.parse(await runOn("deno", "conformance.mjs"));
    expect(results.filter(({ status }) => status === "failed")).toEqual([]);
    expect(results.filter(({ status }) => status === "passed").length).toBeGreaterThan(200);
  });
});
