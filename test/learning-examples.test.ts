import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const outputOf = async (name) =>
  (await promisify(execFile)(process.execPath, [`examples/${name}/main.js`])).stdout;

test("the digits lose what their principal components do not explain", async () => {
  const [explained, lost] = (await outputOf("principal-components"))
    .match(/[\d.]+(?=%)/g)
    .map(Number);
  expect(explained).toBeGreaterThan(70);
  expect(explained + lost).toBeCloseTo(100, 0);
});

test("a Gaussian process fits its length scale, finds the sine, and doubts itself beyond its samples", async () => {
  const output = await outputOf("gaussian-process");
  const scale = Number(/from 0.20 to ([\d.]+)\./.exec(output)[1]);
  expect(scale).toBeGreaterThan(1.5);
  expect(scale).toBeLessThan(3);
  const rows = [...output.matchAll(/= (\S+), predicted (\S+) ± (\S+)/g)];
  const doubts = rows.map(([, , , doubt]) => Number(doubt));
  for (const [, truth, guess, doubt] of rows)
    expect(Math.abs(guess - truth)).toBeLessThan(3 * doubt);
  expect(Math.max(...doubts.slice(0, 3))).toBeLessThan(0.1);
  expect(doubts[4]).toBeGreaterThan(0.5);
});

test("a small network learns to read digits that it has not seen", async () => {
  const [, accuracy] = /([\d.]+)% of 2000 held-out/.exec(await outputOf("digit-network"));
  expect(Number(accuracy)).toBeGreaterThanOrEqual(93);
}, 120_000);
