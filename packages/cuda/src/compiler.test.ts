// NVRTC needs no GPU, so all the CUDA C that the quick tier generates can be compiled anywhere.
import { CompileError, kernel, UnavailableError } from "@gpuarray/core";
import { createDevice } from "@gpuarray/core/backend";
import { ConformanceSuite } from "@gpuarray/core/conformance";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { required } from "../../../test/report-backends.js";
import { Compiler } from "./compiler.js";
import { describe } from "./devices.js";
import { printCuda } from "./print.js";

function compilerOrSkip(skip, cache = "off", capability = 90) {
  vi.stubEnv("GPUARRAY_CACHE", cache);
  try {
    return new Compiler(capability, 13000);
  } catch (error) {
    if (!(error instanceof UnavailableError) || required.includes("nvrtc")) throw error;
    console.log(`Skipped compiling CUDA C: ${error.message}`);
    return skip();
  }
}

/** Runs nothing and reads zeros. Cases go on after a failed check, so they still make every kernel. */
const collecting = (sources, capability = 90) => ({
  description: describe({ name: "no GPU", bytes: 2 ** 32, capability }, false),
  lost: new Promise(() => {}),
  print: printCuda,
  compile: (source, kernel) => sources.set(source, kernel),
  allocate: () => ({}),
  read: async (_buffer, _offset, length) => new ArrayBuffer(length),
  synchronize: async () => {},
  ...Object.fromEntries(
    ["free", "write", "release", "launch", "flush", "dispose"].map((name) => [name, () => {}]),
  ),
});

test("NVRTC compiles every kernel of the quick tier", { timeout: 900_000 }, async ({ skip }) => {
  const compiler = compilerOrSkip(skip);
  const sources = new Map();
  const suite = new ConformanceSuite(async (options) => createDevice(collecting(sources), options));
  for (const name of suite.names) {
    const { messages } = await suite.run(name);
    expect(
      messages.filter((message) => /\n\s+at /.test(message)),
      `${name} was cut short`,
    ).toEqual([]);
  }
  expect(sources.size).toBeGreaterThan(100);
  await compiler.precompiler.runAsync([...sources].map(([source, kernel]) => ({ source, kernel })));
  for (const [source, { name }] of sources) {
    // The suite makes these on purpose, to see their errors.
    if (name.startsWith("broken")) continue;
    expect(compiler.compile(name, source).length).toBeGreaterThan(0);
  }
});

test.for([50, 60])("float64 atomics compile for sm_%i", async (capability, { skip }) => {
  const compiler = compilerOrSkip(skip, "off", capability);
  using device = await createDevice(collecting(new Map(), capability));
  const params = { total: { dtype: "float64", access: "readwrite" } };
  const { source } = device.compile(
    kernel({ name: "count", params, body: (k, { total }) => void total.atomicAdd(0, 1) }),
  );
  expect(compiler.compile("count", source).length).toBeGreaterThan(0);
  expect(source.includes("atomicAdd(&total")).toBe(capability >= 60);
});

test.for([
  [75, "float16", "m16n8k8"],
  [80, "float16", "m16n8k16"],
  [80, "float32", "tf32"],
  [80, "float64", "m8n8k4"],
  [90, "float64", "m16n8k4"],
])("sm_%i multiplies %s on tensor cores", async ([capability, dtype, instruction], { skip }) => {
  const sources = new Map();
  using device = await createDevice(collecting(sources, capability));
  const x = device.empty([64, 64], { dtype });
  x.matmul(x, { precision: "tf32" });
  const [source] = sources.keys();
  expect(source).toContain(instruction);
  expect(compilerOrSkip(skip, "off", capability).compile("product", source).length).toBeGreaterThan(
    0,
  );
});

test("a compile error carries the log and the numbered source", ({ skip }) => {
  const compiler = compilerOrSkip(skip);
  const compile = () => compiler.compile("broken", "__global__ void f() {\n  missing();\n}");
  expect(compile).toThrow(CompileError);
  expect(compile).toThrow(/broken: .*"missing" is undefined.*2 {4}missing\(\);/s);
});

test.for(["run", "runAsync"])(
  "%s keeps cubins and errors for compile",
  async (method, { skip }) => {
    const [compiler, alone] = [compilerOrSkip(skip), compilerOrSkip(skip)];
    const [good, bad] = ["*x = 1;", "missing();"].map(
      (line) => `__global__ void f(int* x) { ${line} }`,
    );
    const expected = alone.compile("f", good);
    let hasTurned = false;
    setImmediate(() => (hasTurned = true));
    await compiler.precompiler[method]([good, bad].map((source) => ({ source, kernel: {} })));
    expect(hasTurned).toBe(method === "runAsync");
    expect([good, bad].map((source) => compiler.precompiler.has(source))).toEqual([true, true]);
    expect(compiler.compile("f", good)).toEqual(expected);
    expect(() => compiler.compile("f", bad)).toThrow(/f: .*"missing" is undefined/s);
    expect([compiler.compilations, compiler.precompiler.has(good)]).toEqual([1, false]);
  },
);

test("a raw kernel has all of CUDA C, ahead or not", ({ skip }) => {
  const compiler = compilerOrSkip(skip);
  const source = "__global__ void f(float* x, cudaTextureObject_t t) { *x = tex1D<float>(t, 0); }";
  expect(compiler.compile("f", source, true).length).toBeGreaterThan(0);
  compiler.precompiler.run([{ source, kernel: { verbatim: {} } }]);
  expect(compiler.compile("f", source, true).length).toBeGreaterThan(0);
});

test("a cubin is stored for its source, architecture and driver alone", ({
  skip,
  onTestFinished,
}) => {
  const folder = mkdtempSync(join(tmpdir(), "gpuarray-cache-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const source = "__global__ void f() {}";
  const cubin = compilerOrSkip(skip, folder).compile("f", source);
  const later = new Compiler(90, 13000);
  expect([later.stored(source), later.compilations]).toEqual([new Uint8Array(cubin), 0]);
  expect(later.stored(source.replace("f(", "g("))).toBeUndefined();
  expect(new Compiler(80, 13000).stored(source)).toBeUndefined();
  expect(new Compiler(90, 13010).stored(source)).toBeUndefined();
});
