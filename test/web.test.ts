// The browser app, as built, in real Chromium.
import { readFileSync } from "node:fs";
import { preview } from "vite";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { hasChromium, launchChromium } from "./chromium.js";
import {
  bandsFile,
  coloursOn,
  drop,
  hideDisposeSymbol,
  outcomeOf,
  startRun,
  transferred,
} from "./web-page.js";

const PATIENCE = 200_000;
const [SOURCE, TARGET, RESULT] = ["#source", "#target", ".result"].map((at) => `${at} > canvas`);

const server = await preview({ root: "apps/web", preview: { host: "127.0.0.1", port: 0 } });
afterAll(() => server.close());

/** One page for a group of tests, since each new one compiles its kernels again. */
function usePage(gpu, prepare?) {
  const app = { page: undefined };
  const problems = [];
  beforeAll(async () => {
    const browser = await launchChromium(gpu);
    const page = (app.page = await browser.newPage());
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => problems.push(error.message));
    // WebGPU reports invalid commands as warnings.
    page.on("console", (message) => {
      const isProblem = ["error", "warning"].includes(message.type());
      if (isProblem && !/^No available adapters/.test(message.text()))
        problems.push(message.text());
    });
    await prepare?.(page);
    await page.goto(server.resolvedUrls.local[0]);
    await transferred(page, "Mountain lake", "Ridges at dusk");
    return () => browser.close();
  }, PATIENCE);
  afterEach(() => expect(problems.splice(0)).toEqual([]));
  return app;
}

/** A worker's frames reach the page a little after its replies. */
const eventually = (read) => expect.poll(read, { timeout: 30_000 });

const largestGap = (a, b) =>
  Math.max(...a.flatMap((colour, i) => colour.map((level, c) => Math.abs(level - b[i][c]))));

/** How far the distribution of each channel is from the other's, in levels, whatever the layout. */
function paletteGap(a, b) {
  const sorted = (colours, c) => colours.map((colour) => colour[c]).sort((x, y) => x - y);
  const gaps = [0, 1, 2].flatMap((c) => {
    const other = sorted(b, c);
    return sorted(a, c).map((level, i) => Math.abs(level - other[i]));
  });
  return gaps.reduce((sum, gap) => sum + gap) / gaps.length;
}

/** What must hold on both backends. */
function testBackend(app) {
  test("the result takes the target's palette", async () => {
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

  test("with dropped pictures, dark goes to dark and light to light", async () => {
    const { page } = app;
    const [wine, gold] = [
      [110, 30, 50],
      [240, 200, 110],
    ];
    const blues = [
      [20, 50, 90],
      [170, 210, 230],
    ];
    await drop(page, "#source", await bandsFile(page, "blues.png", [202, 77], blues));
    await drop(page, "#target", await bandsFile(page, "warm.png", [64, 90], [gold, wine]));
    await transferred(page, "blues.png", "warm.png");
    // Samples hold the two colours in slightly unequal shares, so a little of each crosses over.
    await eventually(async () =>
      largestGap(await coloursOn(page, RESULT, [2, 1]), [wine, gold]),
    ).toBeLessThan(20);
  });

  test("a filtered conformance run passes, with a cell for each case", async () => {
    await startRun(app.page, "#conformance", "^views|^memory");
    const outcome = await outcomeOf(app.page, "#conformance");
    const cells = await app.page.locator(".cases span").count();
    expect(cells).toBeGreaterThan(5);
    expect(outcome).toBe(`Finished: ${cells} passed, 0 failed, 0 skipped`);
  });

  test("a small benchmark draws bars in proportion to its rates", async () => {
    await startRun(app.page, "#bench", "^add 1024$");
    expect(await outcomeOf(app.page, "#bench")).toBe(
      "Finished: 2 measured, 0 failed, 0 unsupported",
    );
    const misproportion = () =>
      app.page.locator(".chart .rate").evaluateAll((cells) => {
        const rates = cells.map((cell) => Number(cell.textContent.replaceAll(",", "")));
        const widths = cells.map((cell) => parseFloat(getComputedStyle(cell, "::before").width));
        const [fastest, widest] = [Math.max(...rates), Math.max(...widths)];
        return Math.max(...rates.map((rate, i) => Math.abs(rate / fastest - widths[i] / widest)));
      });
    await eventually(misproportion).toBeLessThan(0.02);
  });
}

describe.skipIf(!hasChromium)("with WebGPU", () => {
  const app = usePage("webgpu");

  test("the page names the adapter", async () => {
    expect(await app.page.locator("#device").textContent()).toMatch(/WebGPU on .*swiftshader/);
  });

  testBackend(app);

  test("cases that need float64 are skipped, and listed", async () => {
    await startRun(app.page, "#conformance", "^arithmetic.*\\(float64\\)");
    expect(await outcomeOf(app.page, "#conformance")).toMatch(
      /0 passed, 0 failed, [1-9]\d* skipped/,
    );
    expect(await app.page.locator(".remarks li").first().textContent()).toMatch(/: no float64$/);
  });
});

describe.skipIf(!hasChromium)("without WebGPU or Symbol.dispose", () => {
  const app = usePage("none", hideDisposeSymbol);

  test("the page says so", async () => {
    expect(await app.page.locator("#device").textContent()).toMatch(
      /JavaScript backend\s+This browser has no WebGPU/,
    );
  });

  testBackend(app);

  test("a file that is no picture gets a message, and changes nothing", async () => {
    const { page } = app;
    const before = await coloursOn(page, TARGET);
    const buffer = Buffer.from("not pixels");
    await drop(page, "#target", { name: "notes.txt", mimeType: "text/plain", buffer });
    await page
      .locator("#target [role=alert]", { hasText: "“notes.txt” is not a picture" })
      .waitFor();
    await drop(page, "h1", { name: "torn.png", mimeType: "image/png", buffer });
    await page.locator("#source [role=alert]", { hasText: "“torn.png” is damaged" }).waitFor();
    expect(await coloursOn(page, TARGET)).toEqual(before);
  });

  test("a huge picture is scaled down, and one pixel is a palette", async () => {
    const { page } = app;
    // Pure blue is a point of the colour table, so nothing is interpolated.
    const green = [40, 160, 90];
    await drop(page, "#source", await bandsFile(page, "huge.png", [20_000, 1000], [[0, 0, 255]]));
    await drop(page, "#target", await bandsFile(page, "dot.png", [1, 1], [green]));
    await transferred(page, "huge.png", "dot.png");
    await eventually(() =>
      page.locator(RESULT).evaluate(({ width, height }) => [width, height]),
    ).toEqual([1600, 80]);
    await eventually(async () => largestGap(await coloursOn(page, RESULT, [1, 1]), [green])).toBe(
      0,
    );
  });

  test("the keyboard alone picks a scene and a file, swaps them and saves the result", async () => {
    const { page } = app;
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const file = await bandsFile(
      page,
      "mine.png",
      [30, 20],
      [
        [200, 40, 40],
        [0, 0, 0],
      ],
    );
    await page.reload();
    await transferred(page, "Mountain lake", "Ridges at dusk");
    const choosing = page.waitForEvent("filechooser");
    await press("Tab", "ArrowLeft", "Tab", "Tab", "Tab", "Space");
    await (await choosing).setFiles(file);
    await transferred(page, "Desert dunes", "mine.png");
    await press("Tab", "Tab", "Enter");
    await transferred(page, "mine.png", "Desert dunes");

    const saving = page.waitForEvent("download");
    await press("Tab", "Enter");
    const buffer = readFileSync(await (await saving).path());
    const shown = await coloursOn(page, RESULT);
    await drop(page, "#target", { name: "saved.png", mimeType: "image/png", buffer });
    await transferred(page, "mine.png", "saved.png");
    expect(await coloursOn(page, TARGET)).toEqual(shown);
  });

  test("the page works during a long run, which can be stopped", async () => {
    const { page } = app;
    await page.getByLabel("Matrices").selectOption("4096²");
    const starting = page.waitForEvent("worker");
    await startRun(page, "#bench", "^knn");
    const worker = await starting;
    await page.locator("#bench .current:not(:empty)").waitFor();
    expect(await page.locator("#conformance button").isDisabled()).toBe(true);
    await page.locator("#target").getByTitle("Northern lights").click();
    await transferred(page, "mine.png", "Northern lights");

    await Promise.all([
      worker.waitForEvent("close"),
      page.getByRole("button", { name: "Stop" }).click(),
    ]);
    expect(await outcomeOf(page, "#bench")).toMatch(/^Stopped/);
    await page.getByLabel("Matrices").selectOption("256²");
  });

  test.each([
    ["#conformance", "nonesuch", /Nothing matches "nonesuch"/],
    ["#conformance", "(", /Invalid regular expression/],
    ["#bench", "nonesuch", /no workload .* matches/],
  ])("%s explains the filter %s", async (section, filter, message) => {
    await startRun(app.page, section, filter);
    expect(await outcomeOf(app.page, section)).toMatch(message);
  });

  test("nothing overflows at a phone's width, with results and long names on show", async () => {
    const { page } = app;
    await page.setViewportSize({ width: 320, height: 640 });
    await startRun(page, "#conformance", "^views|raw kernel");
    await outcomeOf(page, "#conformance");
    await page.getByText("Skipped, for what").click();
    await startRun(page, "#bench", "^cosine");
    expect(await outcomeOf(page, "#bench")).toMatch(/^Finished/);
    const name = `${"long".repeat(20)}.txt`;
    await drop(page, "#target", { name, mimeType: "text/plain", buffer: Buffer.from("") });
    await page.getByText(name).waitFor();

    const overflowing = await page
      .locator("html, section, fieldset, td")
      .evaluateAll((all) =>
        all
          .filter((element) => element.scrollWidth > element.clientWidth)
          .map(({ tagName }) => tagName),
      );
    expect(overflowing).toEqual([]);
  });
});
