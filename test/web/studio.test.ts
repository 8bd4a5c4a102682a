// Opening, swapping and saving pictures, and what the page says meanwhile. It needs no WebGPU.
import { describe, expect, test } from "vitest";
import { hasChromium } from "../chromium.js";
import { eventually, expectInWindow, hold, overflowing, usePage, WINDOWS } from "./app.js";
import {
  bandsFile,
  coloursOn,
  drop,
  largestGap,
  RESULT,
  saved,
  sizeOf,
  TARGET,
  transferred,
} from "./pictures.js";

const [RED, BLACK, BLUE, GREEN] = [
  [200, 40, 40],
  [0, 0, 0],
  [0, 0, 255],
  [40, 160, 90],
];

const notes = (name) => ({ name, mimeType: "text/plain", buffer: Buffer.from("not pixels") });

describe.skipIf(!hasChromium)("the colour transfer", () => {
  const app = usePage({ gpu: "none" });
  const button = (name) => app.page.getByRole("button", { name });

  const inWorker = (code) => app.page.workers()[0].evaluate(code);

  test("the keyboard alone picks a scene and a file, swaps them and saves the result", async () => {
    const { page } = app;
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const file = await bandsFile(page, "mine.png", [30, 20], [RED, BLACK]);
    const choosing = page.waitForEvent("filechooser");
    await press("Tab", "ArrowLeft", "Tab", "Tab", "Tab", "Space");
    await (await choosing).setFiles(file);
    await page.getByLabel("mine.png").waitFor();
    await press("Tab", "Tab", "Enter");
    await transferred(page, "mine.png", "Desert dunes");

    const png = await saved(page, () => press("Tab", "Enter"));
    const shown = await coloursOn(page, RESULT);
    await drop(page, "#target", png);
    await transferred(page, "mine.png", "saved.png");
    expect(await coloursOn(page, TARGET)).toEqual(shown);
  });

  test("a file with no colours to give gets a message, and changes nothing", async () => {
    const { page } = app;
    const before = await coloursOn(page, TARGET);
    await drop(page, "#target", notes("notes.txt"));
    await expectInWindow(page, "#target [role=alert]", "“notes.txt” is not a picture");
    await drop(page, "#target", await bandsFile(page, "empty.png", [4, 4], [[9, 9, 9, 0]]));
    await expectInWindow(page, "#target [role=alert]", "“empty.png” is wholly transparent");
    await page.locator("#bench").scrollIntoViewIfNeeded();
    await drop(page, "#bench", { ...notes("torn.png"), mimeType: "image/png" });
    await expectInWindow(page, "#source [role=alert]", "“torn.png” is damaged");
    expect(await coloursOn(page, TARGET)).toEqual(before);
  });

  test.for(Object.keys(WINDOWS))("on a %s, each wait and each error is in sight", async (kind) => {
    const { page } = app;
    await page.setViewportSize(WINDOWS[kind]);
    await page.evaluate(() => scrollTo(0, 0));
    const expectBusy = (label) => expectInWindow(page, ".result[aria-busy=true] .activity", label);
    const name = `${kind}.png`;

    const [decode, solve] = [await hold(page, "decode"), await hold(page, "solve")];
    await drop(page, "#source", await bandsFile(page, name, [30, 20], [BLUE, BLACK]));
    await expectBusy(`Opening “${name}”…`);
    expect(await button("Swap").isDisabled()).toBe(true);
    await decode();
    await expectBusy("Matching colours…");
    expect(await button("Save").isDisabled()).toBe(true);
    await solve();
    await transferred(page, name, "saved.png");

    const draw = await hold(page, "draw");
    await page.getByLabel("Strength").press("ArrowLeft");
    await expectBusy("Drawing…");
    await draw();
    await transferred(page, name, "saved.png");

    const toPng = await hold(page, "toPng");
    await button("Save").click();
    await expectBusy("Saving…");
    await saved(page, toPng);
    await expectInWindow(page, ".result [role=status]", "Saved colour-transfer.png at 30 × 20");

    await inWorker(() => {
      const { prototype } = OffscreenCanvasRenderingContext2D;
      const { putImageData } = prototype;
      prototype.putImageData = () => {
        Object.assign(prototype, { putImageData });
        throw new Error("No room.");
      };
    });
    await page.getByLabel("Strength").press("ArrowLeft");
    await expectInWindow(page, ".result [role=alert]", "No room.");
    await page.keyboard.press("End");
    await transferred(page, name, "saved.png");
    expect(await page.locator(".result [role=alert]").textContent()).toBe("");

    await page.evaluate(() => scrollTo(0, 0));
    await drop(page, "#target", notes(`${"long".repeat(20)}.txt`));
    await expectInWindow(page, "#target [role=alert]", "longlong");
    expect(await overflowing(page)).toEqual([]);
  });

  test("a large picture is shown scaled down and saved whole, and one pixel is a palette", async () => {
    const { page } = app;
    // It is saved in two strips, of 53 and 22 rows.
    await drop(page, "#source", await bandsFile(page, "wide.png", [20_000, 75], [BLUE]));
    await drop(page, "#target", await bandsFile(page, "dot.png", [1, 1], [GREEN]));
    await transferred(page, "wide.png", "dot.png");
    await eventually(() =>
      page.locator(RESULT).evaluate(({ width, height }) => [width, height]),
    ).toEqual([1600, 6]);
    await eventually(async () => largestGap(await coloursOn(page, RESULT, [1, 1]), [GREEN])).toBe(
      0,
    );

    const labels = await page.locator(".activity").evaluateHandle((activity) => {
      const seen = [];
      new MutationObserver(() => seen.push(activity.textContent)).observe(activity, {
        childList: true,
      });
      return seen;
    });
    const png = await saved(page);
    expect(await labels.jsonValue()).toContain("Saving… 71%");
    expect(sizeOf(png)).toEqual([20_000, 75]);
    await drop(page, "#target", png);
    await transferred(page, "wide.png", "saved.png");
    expect(await coloursOn(page, TARGET, [2, 6])).toEqual(Array(12).fill([...GREEN, 255]));
  });

  test("where the browser has no canvas so large, the smaller result is saved, with a word", async () => {
    await inWorker(() => {
      const { getContext } = OffscreenCanvas.prototype;
      OffscreenCanvas.prototype.getContext = function (...args) {
        return this.width > 4096 ? null : getContext.apply(this, args);
      };
    });
    expect(sizeOf(await saved(app.page))).toEqual([1600, 6]);
    await expectInWindow(
      app.page,
      ".result [role=status]",
      /at 1600 × 6 .* not be made at full size/,
    );
  });
});
