import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

const gpuarray = (args, flags = []) =>
  spawnSync(process.execPath, [...flags, "apps/cli/dist/main.js", ...args], {
    encoding: "utf8",
    env: { ...process.env, CUDA_VISIBLE_DEVICES: "" },
  });

test("the demo gets 958 digits right, and agrees with float64 on all three jobs", () => {
  const { status, stdout, stderr } = gpuarray(["demo", "--backend", "cpu"]);
  expect(stdout).toMatch(/cpu +JavaScript +nearest neighbour .* ok: 958 of 1000 right/);
  expect(stdout.match(/ ok: /g)).toHaveLength(3);
  expect(stderr).toContain("conjugate gradients (3 of 3)");
  expect(status).toBe(0);
});

test("the demo fails on a wrong answer", () => {
  // Kernels that do nothing leave every result at zero.
  const sabotage =
    "data:text/javascript,globalThis.Function = function () { return () => () => {}; }";
  const { status, stdout } = gpuarray(
    ["demo", "--backend", "cpu", "--json"],
    ["--import", sabotage],
  );
  expect(JSON.parse(stdout).results.map(({ isRight }) => isRight)).toEqual([false, false, false]);
  expect(status).toBe(1);
});

test("a missing backend is one line of advice, and a failure", () => {
  const { status, stderr } = gpuarray(["conformance", "--backend", "cuda"]);
  expect(stderr).toMatch(/^error: .*(CUDA did not start|cuda addon is not built).*\n$/);
  expect(status).toBe(1);
});

test("accuracy says so when its filter leaves no function", () => {
  const { status, stdout, stderr } = gpuarray(["accuracy", "--backend", "cpu", "--filter", "fft"]);
  expect(stderr).toMatch(/^error: no function matches --filter/);
  expect([stdout, status]).toEqual(["", 1]);
});
