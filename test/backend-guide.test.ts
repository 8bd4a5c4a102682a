// The backend in the guide must be a real one. test/docs.test.ts checks its types.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { packageOf } from "./examples.js";

const folder = packageOf("docs/writing-a-backend.md");

/** Transfers, operators, barriers, atomics and raw kernels. */
const FILTER = "^(views|arithmetic: .*(int32|float32)|rounding|kernels)";

test("the guide's backend passes a slice of the conformance suite, by its path", () => {
  const args = ["conformance", "--backend", folder, "--filter", FILTER];
  const { stdout, status } = spawnSync(process.execPath, ["apps/cli/dist/main.js", ...args], {
    encoding: "utf8",
  });
  expect(stdout).toMatch(/ on Generators: \d+ passed, 0 failed/);
  expect(status).toBe(0);
});
