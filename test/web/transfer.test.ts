// The colours that the transfer gives, on each backend.
import { describe, expect, test } from "vitest";
import { hasChromium } from "../chromium.js";
import { eventually, hideDisposeSymbol, hold, inWorkers, usePage } from "./app.js";
import {
  bandsFile,
  coloursOn,
  drop,
  largestGap,
  RESULT,
  saved,
  SOURCE,
  TARGET,
  transferred,
} from "./pictures.js";

/** How far the distribution of each channel is from the other's, in levels, whatever the layout. */
function paletteGap(a, b) {
  const sorted = (colours, c) => colours.map((colour) => colour[c]).sort((x, y) => x - y);
  const gaps = [0, 1, 2].flatMap((c) => {
    const other = sorted(b, c);
    return sorted(a, c).map((level, i) => Math.abs(level - other[i]));
  });
  return gaps.reduce((sum, gap) => sum + gap) / gaps.length;
}

describe.skipIf(!hasChromium).each([
  ["with WebGPU", { gpu: "webgpu" }, [], /WebGPU on .*swiftshader/],
  [
    "without WebGPU, isolation, eval or Symbol.dispose",
    { gpu: "none", headers: { "Content-Security-Policy": "script-src 'self' 'wasm-unsafe-eval'" } },
    [hideDisposeSymbol],
    /WebAssembly, 1 thread\s+This browser offers no WebGPU adapter/,
  ],
  [
    "without WebAssembly",
    { gpu: "none" },
    [(page) => inWorkers(page, () => void delete globalThis.Worker)],
    /JavaScript\s+This browser offers no WebGPU adapter\. WebAssembly did not start/,
  ],
])("%s", (_, setting, preparations, badge) => {
  const app = usePage(setting, ...preparations);

  test("the page says what it computes on", async () => {
    expect(await app.page.locator("#device").textContent()).toMatch(badge);
  });

  test("the result takes the target's palette", async () => {
    await transferred(app.page, "Mountain lake", "Ridges at dusk");
    const [source, target] = [await coloursOn(app.page, SOURCE), await coloursOn(app.page, TARGET)];
    expect(paletteGap(source, target)).toBeGreaterThan(40);
    await eventually(async () =>
      paletteGap(await coloursOn(app.page, RESULT), target),
    ).toBeLessThan(10);
  });

  test("at no strength, the result is the source, pixel for pixel", async () => {
    const source = await coloursOn(app.page, SOURCE);
    await app.page.getByLabel("Strength").press("Home");
    await eventually(async () => largestGap(await coloursOn(app.page, RESULT), source)).toBe(0);
    await app.page.keyboard.press("End");
    await eventually(async () =>
      largestGap(await coloursOn(app.page, RESULT), source),
    ).toBeGreaterThan(50);
  });

  test("a grey palette leaves no tint", async () => {
    const { page } = app;
    const greys = Array.from({ length: 16 }, (_, i) => [17 * i, 17 * i, 17 * i]);
    await drop(page, "#target", await bandsFile(page, "greys.png", [16, 1], greys));
    await transferred(page, "Mountain lake", "greys.png");
    const tintOf = ([r, g, b]) => Math.max(r, g, b) - Math.min(r, g, b);
    await eventually(async () =>
      Math.max(...(await coloursOn(page, RESULT)).map(tintOf)),
    ).toBeLessThanOrEqual(1);
    expect(paletteGap(await coloursOn(page, RESULT), await coloursOn(page, TARGET))).toBeLessThan(
      15,
    );
  });

  test("dark goes to dark and light to light, by what is visible, and alpha is kept", async () => {
    const { page } = app;
    const [navy, sky, wine, gold] = [
      [20, 50, 90],
      [170, 210, 230],
      [110, 30, 50],
      [240, 200, 110],
    ];
    const clear = [0, 0, 0, 0];
    // Two bands that are half visible count as much as one that is opaque.
    const cutOut = (dark, light) => [clear, dark, clear, [...light, 128], [...light, 128], clear];
    await drop(page, "#source", await bandsFile(page, "blues.png", [198, 77], cutOut(navy, sky)));
    await drop(
      page,
      "#target",
      await bandsFile(page, "warm.png", [64, 90], [gold, clear, clear, wine]),
    );
    await transferred(page, "blues.png", "warm.png");
    const bandsOn = (canvas) => coloursOn(page, canvas, [6, 1]);
    await eventually(async () =>
      largestGap(await bandsOn(RESULT), cutOut(wine, gold)),
    ).toBeLessThan(5);
    const shown = await bandsOn(RESULT);
    expect(shown.map((colour) => colour[3])).toEqual([0, 255, 0, 128, 128, 0]);

    // With the transfer held, the slot only serves to decode the file.
    const file = await saved(page);
    await hold(page, "solve");
    await drop(page, "#target", file);
    await page.getByLabel(file.name).waitFor();
    // A canvas holds colours multiplied by alpha, which rounds them.
    expect(largestGap(await bandsOn(TARGET), shown)).toBeLessThanOrEqual(2);
  });
});
