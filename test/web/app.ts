// The browser app, as built, in real Chromium.
import { preview } from "vite";
import { afterEach, beforeAll, expect } from "vitest";
import { launchChromium } from "../chromium.js";

const PATIENCE = 200_000;

export const WINDOWS = { laptop: { width: 1280, height: 800 }, phone: { width: 390, height: 844 } };

/** Runs `prelude` in each new worker, before the worker's own code. Gives the function that stops that. */
export async function inWorkers(page, prelude) {
  const prepend = async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${prelude})();${await response.text()}` });
  };
  await page.route("**/worker-*.js", prepend);
  return () => page.unroute("**/worker-*.js", prepend);
}

/** Older browsers lack `Symbol.dispose`. It cannot be deleted, so workers get a `Symbol` without it. */
export const hideDisposeSymbol = (page) =>
  inWorkers(page, () => {
    const real = Symbol;
    const rest = Object.getOwnPropertyDescriptors(real);
    delete rest.dispose;
    globalThis.Symbol = Object.defineProperties((name) => real(name), rest);
  });

/** Lets slow work be held up, so that a test can look at the page meanwhile without racing it. */
function installGates() {
  globalThis.gates = {};
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = async function (call, transfer) {
    await globalThis.gates[call.method]?.promise;
    postMessage.call(this, call, transfer);
  };
  const decode = createImageBitmap;
  globalThis.createImageBitmap = async (file) => {
    await globalThis.gates.decode?.promise;
    return decode(file);
  };
}

/** Holds up `"decode"`, or the calls of a worker's method. Gives the function that lets them go. */
export async function hold(page, name) {
  await page.evaluate((name) => void (globalThis.gates[name] = Promise.withResolvers()), name);
  return () => page.evaluate((name) => globalThis.gates[name].resolve(), name);
}

/** Keeps the colour transfer from starting, for tests that need not wait for its kernels. */
export const withoutTransfer = (page) =>
  page.addInitScript(() => void (globalThis.gates.solve = Promise.withResolvers()));

/** One page for a group of tests, since each new one compiles its kernels again. */
export function usePage(
  { gpu, search = gpu === "webgpu" ? "?backend=webgpu" : "", headers },
  ...preparations
) {
  const app = { page: undefined };
  const problems = [];
  beforeAll(async () => {
    const server = await preview({
      root: "apps/web",
      preview: { host: "127.0.0.1", port: 0, headers },
    });
    const browser = await launchChromium(gpu);
    const page = (app.page = await browser.newPage({
      viewport: WINDOWS.laptop,
      permissions: ["clipboard-read", "clipboard-write"],
      reducedMotion: "reduce",
    }));
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => problems.push(error.message));
    // WebGPU reports invalid commands as warnings.
    page.on("console", (message) => {
      const isProblem = ["error", "warning"].includes(message.type());
      if (isProblem && !/^No available adapters/.test(message.text()))
        problems.push(message.text());
    });
    await page.addInitScript(installGates);
    for (const prepare of preparations) await prepare(page);
    await page.goto(server.resolvedUrls.local[0] + search);
    await page.locator("main:not([inert])").waitFor();
    return () => Promise.all([browser.close(), server.close()]);
  }, PATIENCE);
  afterEach(() => expect(problems.splice(0)).toEqual([]));
  return app;
}

/** A worker's frames reach the page a little after its replies. */
export const eventually = (read) => expect.poll(read, { timeout: 30_000 });

/** Waits for an element with this text, which must then lie wholly within the window. */
export async function expectInWindow(page, selector, hasText) {
  const { x, y, width, height } = await page.locator(selector, { hasText }).boundingBox();
  const window = page.viewportSize();
  const margins = [x, y, window.width - x - width, window.height - y - height];
  expect(Math.min(...margins), `the margins around ${hasText}`).toBeGreaterThanOrEqual(0);
}

/** The elements whose contents are wider than they are. */
export const overflowing = (page) =>
  page
    .locator("html, section, fieldset, td")
    .evaluateAll((all) =>
      all.filter((each) => each.scrollWidth > each.clientWidth).map(({ tagName }) => tagName),
    );
