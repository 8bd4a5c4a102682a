// Drives the built browser app as a user would.
import { expect } from "vitest";

/** Older browsers lack `Symbol.dispose`. It cannot be deleted, so workers get a `Symbol` without it. */
export function hideDisposeSymbol(page) {
  function hide() {
    const real = Symbol;
    const rest = Object.getOwnPropertyDescriptors(real);
    delete rest.dispose;
    globalThis.Symbol = Object.defineProperties((name) => real(name), rest);
  }
  return page.route("**/worker-*.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${hide})();${await response.text()}` });
  });
}

/** Bands of flat colours, side by side, as a PNG file. */
export async function bandsFile(page, name, [width, height], colours) {
  const url = await page.evaluate(
    ([width, height, colours]) => {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const context = canvas.getContext("2d", { willReadFrequently: true });
      colours.forEach((colour, i) => {
        context.fillStyle = `rgb(${colour})`;
        context.fillRect((i * width) / colours.length, 0, width, height);
      });
      return canvas.toDataURL();
    },
    [width, height, colours],
  );
  return { name, mimeType: "image/png", buffer: Buffer.from(url.split(",")[1], "base64") };
}

export async function drop(page, selector, { name, mimeType, buffer }) {
  const dataTransfer = await page.evaluateHandle(
    ([name, type, base64]) => {
      const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
      const transfer = new DataTransfer();
      transfer.items.add(new File([bytes], name, { type }));
      return transfer;
    },
    [name, mimeType, buffer.toString("base64")],
  );
  for (const type of ["dragover", "drop"])
    await page.dispatchEvent(selector, type, { dataTransfer });
}

/** The colours that a canvas shows, at the points of a grid, row by row. */
export const coloursOn = (page, selector, [columns, rows] = [48, 32]) =>
  page.locator(selector).evaluate(
    (canvas, [columns, rows]) => {
      const { width, height } = canvas;
      const context = new OffscreenCanvas(width, height).getContext("2d", {
        willReadFrequently: true,
      });
      context.drawImage(canvas, 0, 0);
      const { data } = context.getImageData(0, 0, width, height);
      return Array.from({ length: columns * rows }, (_, i) => {
        const x = Math.floor((((i % columns) + 0.5) * width) / columns);
        const y = Math.floor(((Math.floor(i / columns) + 0.5) * height) / rows);
        return [...data.subarray(4 * (y * width + x)).subarray(0, 3)];
      });
    },
    [columns, rows],
  );

/** Waits until both slots show these pictures, and the result is drawn. */
export async function transferred(page, source, target) {
  await page.locator("#source > canvas").and(page.getByLabel(source)).waitFor();
  await page.locator("#target > canvas").and(page.getByLabel(target)).waitFor();
  const status = page.locator(".result[aria-busy=false] [role=status]");
  expect(await status.textContent()).toMatch(/^Matched/);
}

/** Starts a section's run from the keyboard. */
export async function startRun(page, section, filter) {
  await page.locator(`${section} [name=filter]`).fill(filter);
  await page.keyboard.press("Enter");
}

/** Waits for a section's run to end. */
export const outcomeOf = (page, section) =>
  page.locator(`${section} [role=status][aria-busy=false]`).textContent();
