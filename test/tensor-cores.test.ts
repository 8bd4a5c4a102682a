import { CompileError, jit, knn } from "@gpuarray/core";
import { backendOf, createDevice, flatten, ptxFragments } from "@gpuarray/core/backend";
import { openDevice } from "@gpuarray/cpu";
import { expect, test, vi } from "vitest";
import { describeOn } from "./backends.js";

const stepsOf = (kernel) => flatten(kernel.body).filter(({ kind }) => kind === "fragment");

/** The JavaScript backend, claiming every shape of fragment and then compiling none. */
async function openBoastful(refused) {
  const inner = backendOf(await openDevice());
  const { description } = inner;
  const own = {
    description: {
      ...description,
      profile: { base: "gpu", groupSize: 32, fillingGroups: 8, tileThreads: 4 },
      target: { ...description.target, fragments: ptxFragments() },
    },
    print: (kernel) =>
      stepsOf(kernel).length > 0 ? JSON.stringify(stepsOf(kernel)) : inner.print(kernel),
    compile(source, kernel) {
      const [step] = stepsOf(kernel);
      if (!step) return inner.compile(source, kernel);
      refused.push(`${step.fragment.shape.input} ${step.fragment.shape.k}`);
      throw new CompileError(kernel.name, "no such instruction", source);
    },
  };
  const get = (_, key) => own[key] ?? inner[key]?.bind?.(inner) ?? inner[key];
  return createDevice(new Proxy({}, { get }));
}

const square = (x) => x.matmul(x);

test.for([
  ["an eager product", square],
  ["a jitted one", jit(square)],
  ["a prepared one", (x, own = jit(square)) => own.prepare(x).then(() => own(x))],
])("%s falls back from fragments that do not compile, and tries each once", async ([, call]) => {
  const refused = [];
  using device = await openBoastful(refused);
  for (const n of [40, 48]) {
    const product = await call(device.ones([n, n], { dtype: "float16" }));
    expect(new Set(await product.data())).toEqual(new Set([n]));
  }
  expect(refused).toEqual(["float16 16", "float16 8"]);
});

test("a search falls back to a screen in float32", async () => {
  const refused = [];
  using device = await openBoastful(refused);
  const points = device.random({ seed: 1 }).normal([1100, 20]);
  const { indices } = knn(points.slice(":40"), points, 1);
  expect([...(await indices.data())]).toEqual([...Array(40).keys()]);
  expect(refused).toEqual(["float16 16", "float16 8"]);
});

// Falling back is silent, so the conformance cases would pass without tensor cores too.
for (const name of ["cuda", "opencl", "webgpu"]) {
  describeOn(name, (backend) => {
    test("a float16 product runs on fragments, on NVIDIA's GPUs and on lavapipe", async () => {
      using device = await backend.openDevice(name === "cuda" ? { cublas: false } : {});
      const compile = vi.spyOn(backendOf(device), "compile");
      const product = square(device.ones([32, 32], { dtype: "float16" }));
      expect(await product.slice(31, 31).item()).toBe(32);
      const hasThem = /nvidia|llvmpipe/i.test(device.info.name);
      expect(stepsOf(compile.mock.lastCall[1]).length > 0).toBe(hasThem);
    });
  });
}
