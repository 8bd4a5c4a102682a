import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { expect, inject, test } from "vitest";
import { required } from "../report-backends.js";

/** One case for each kind of kernel that shares memory between its threads. */
const CASES = [
  "reductions: every length of one axis",
  "matmul: sizes on either side .*stress",
  "knn: best first",
  "indexing: (take, put|nonzero).*stress",
  "ordering: cumsum of every",
  "ordering: sort puts edge values",
  "ordering: zeros keep their signs.*stress",
  "ordering: topk gives the start",
  "kernels: every thread gets",
  "fft: (complex rows|real rows of a prime)",
];

const canRun = existsSync("/usr/lib/oclgrind") && !("opencl" in inject("missingBackends"));
const isWanted = required.includes("oclgrind") || canRun;

test.runIf(isWanted)("Oclgrind finds a planted race, and none in the engines", async () => {
  const args = ["scripts/sanitize.js", "oclgrind", "--jobs=1", `--filter=^(${CASES.join("|")})`];
  const { stdout } = await promisify(execFile)(process.execPath, args).catch((error) => error);
  expect(stdout).toMatch(/the planted fault was found, and the 14 cases are clean/);
});
