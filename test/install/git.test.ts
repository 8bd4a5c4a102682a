import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, inject, test } from "vitest";
import { scratchFolder } from "../scratch-folder.js";
import { install, run } from "./npm.js";

const folder = scratchFolder();

test("installing the last commit gives a demo on every backend that the checkout has", async () => {
  await install(folder, [`git+${pathToFileURL(".")}`]);
  const command = [join(folder, "node_modules/.bin/gpuarray"), "demo", "--json"];
  const { results, missing } = JSON.parse(await run(folder, command));

  const reasons = Object.fromEntries(missing.map(({ backend, reason }) => [backend, reason]));
  expect(reasons).toEqual(inject("missingBackends"));
  expect(new Set(results.map(({ isRight }) => isRight))).toEqual(new Set([true]));
});
