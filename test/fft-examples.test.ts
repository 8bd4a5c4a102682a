import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("a Wiener filter undoes most of a blur", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["examples/deblur/main.js"]);
  const [blurred, restored] = stdout.match(/[\d.]+(?=%)/g).map(Number);
  expect(blurred).toBeGreaterThan(50);
  expect(restored).toBeLessThan(blurred / 4);
});
