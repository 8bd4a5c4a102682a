// What only a process of its own can show.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { describeOn } from "./backends.js";

/** What a script prints. It fails if the script does, or if it has to be killed. */
async function run(script, flags = ["--input-type=module"], env = {}) {
  const options = { timeout: 120_000, env: { ...process.env, ...env } };
  return (
    await promisify(execFile)(process.execPath, [...flags, "-e", script], options)
  ).stdout.trim();
}

const opening = (name) => `const device = await (await import("@gpuarray/${name}")).openDevice();`;

for (const name of ["cuda", "opencl", "webgpu", "wasm"]) {
  describeOn(name, () => {
    test("timers run while a read waits for the device", async () => {
      const script = `${opening(name)}
        const side = device.info.kind === "gpu" ? 4096 : 256;
        const x = device.ones([side, side]);
        await x.matmul(x).sum().item();
        for (let i = 0; i < 30; i++) x.matmul(x).dispose();
        let ticks = 0;
        const timer = setInterval(() => ticks++, 1);
        await x.sum().item();
        clearInterval(timer);
        console.log(ticks);`;
      expect(Number(await run(script))).toBeGreaterThan(1);
    });
  });
}

test("without drivers, a backend imports, lists nothing and says what to install", async () => {
  const script = `for (const name of ["cuda", "opencl", "webgpu"]) {
    const backend = await import("@gpuarray/" + name);
    const error = await backend.openDevice().catch((error) => error);
    console.log((await backend.listDevices()).length, error.name, /install|driver/i.test(error.message));
  }`;
  const hidden = {
    CUDA_VISIBLE_DEVICES: "",
    OCL_ICD_VENDORS: "/none",
    OCL_ICD_FILENAMES: "",
    VK_DRIVER_FILES: "/none",
  };
  expect((await run(script, undefined, hidden)).split("\n")).toEqual(
    Array(3).fill("0 UnavailableError true"),
  );
});

test("require gives the same classes as import", async () => {
  const script = `const { ShapeError } = require("@gpuarray/core");
    import("@gpuarray/cpu").then((cpu) => cpu.openDevice()).then((device) => device.zeros(-1))
      .catch((error) => console.log(error instanceof ShapeError));`;
  expect(await run(script, [])).toBe("true");
});

test("the garbage collector leaves a recording its inputs, and its result its memory", async () => {
  const script = `${opening("cpu")}
    const collect = async () => { for (let i = 0; i < 10; i++) await new Promise((done) => setTimeout(done, 10, gc())); };
    let step = ((x) => device.record(() => x.add(2, { out: x }).add(2)))(device.array([1]));
    await collect();
    device.array([100]).dispose();
    step.replay();
    let { result } = step;
    step = undefined;
    await collect();
    console.log(device.memory().live, await result.item());
    result = undefined;
    await collect();
    console.log(device.memory().live);`;
  expect(await run(script, ["--expose-gc", "--input-type=module"])).toBe("256 7\n0");
});

test("WebGPU's browser build imports nothing but core", () => {
  const importsOf = (file) =>
    [...readFileSync(file, "utf8").matchAll(/(?:from|import)\s*\(?"([^"]+)"/g)].flatMap(
      ([, name]) => (name.startsWith(".") ? importsOf(join(dirname(file), name)) : name),
    );
  const { exports } = JSON.parse(readFileSync("packages/webgpu/package.json", "utf8"));
  const imports = importsOf(join("packages/webgpu", exports["."].default));
  expect(new Set(imports)).toEqual(new Set(["@gpuarray/core", "@gpuarray/core/backend"]));
});
