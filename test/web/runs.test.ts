// The conformance suite and the benchmark, as the page runs them.
import { ConformanceSuite } from "@gpuarray/core/conformance";
import { cases } from "@gpuarray/cli/cases";
import { describe, expect, onTestFinished, test } from "vitest";
import manifest from "../../apps/cli/package.json" with { type: "json" };
import { hasChromium } from "../chromium.js";
import {
  eventually,
  hideDisposeSymbol,
  inWorkers,
  overflowing,
  usePage,
  withoutTransfer,
} from "./app.js";
import { transferred } from "./pictures.js";

const namesOf = (tier) => new ConformanceSuite(undefined, { tier, cases }).names;
const quickNames = namesOf("quick");
const nameInFullTier = namesOf("full").findLast((name) => !quickNames.includes(name));

/** Starts a section's run from the keyboard. */
async function startRun(page, section, filter) {
  await page.locator(`${section} [name=filter]`).fill(filter);
  await page.keyboard.press("Enter");
}

/** Waits for a section's run to end. */
const outcomeOf = (page, section) =>
  page.locator(`${section} [role=status][aria-busy=false]`).textContent();

const textOf = (page, selector) => page.locator(selector).textContent();

async function reportOf(page, section) {
  await page.locator(`${section} [name=copy]`).click();
  await page.locator(`${section} [name=copy]`, { hasText: "Copied" }).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** For one test, has each new worker call `mishap` with its GPUDevices as its second step starts. */
async function atSecondStep(page, mishap) {
  function listen(mishap) {
    const devices = [];
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      devices.push(await requestDevice.call(this, descriptor));
      return devices.at(-1);
    };
    addEventListener("message", ({ data }) => {
      if (data.method === "run" && data.args[0] === 1) mishap(devices);
    });
  }
  onTestFinished(await inWorkers(page, `() => (${listen})(${mishap})`));
}

/** What must hold on both backends. */
function testBackend(app) {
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
  const app = usePage({ gpu: "webgpu" }, withoutTransfer);

  testBackend(app);

  test("cases that need float64 are skipped, and listed", async () => {
    await startRun(app.page, "#conformance", "^arithmetic.*\\(float64\\)");
    expect(await outcomeOf(app.page, "#conformance")).toMatch(
      /0 passed, 0 failed, [1-9]\d* skipped/,
    );
    expect(await app.page.locator(".remarks li").first().textContent()).toMatch(/: no float64$/);
  });

  test("a software adapter is not offered sizes that would hold it for minutes", async () => {
    const sizes = app.page.getByLabel("Matrices");
    expect(await sizes.locator(":checked").textContent()).toBe("256²");
    expect(await sizes.isDisabled()).toBe(true);
  });

  test("a run is not called stopped, and no other starts, until the device has finished", async () => {
    const { page } = app;
    await atSecondStep(page, () => {
      const { promise, resolve } = Promise.withResolvers();
      globalThis.finish = resolve;
      GPUQueue.prototype.onSubmittedWorkDone = GPUBuffer.prototype.mapAsync = () => promise;
    });
    const [worker] = await Promise.all([
      page.waitForEvent("worker"),
      startRun(page, "#bench", "^add 1024$"),
    ]);
    await eventually(() => worker.evaluate(() => "finish" in globalThis)).toBe(true);
    await page.locator("#bench [name=stop]").click();
    expect(await textOf(page, "#bench [role=status]")).toBe("Stopping…");
    expect(await page.locator("[name=run]:enabled").count()).toBe(0);
    await worker.evaluate(() => void setTimeout(globalThis.finish));
    expect(await outcomeOf(page, "#bench")).toBe(
      "Stopped after 1 of 2: 1 measured, 0 failed, 0 unsupported",
    );
    expect(await page.locator("[name=run]:enabled").count()).toBe(2);
  });

  test("a lost device keeps the counts and the case, and a failure its message as in Firefox", async () => {
    const { page } = app;
    await atSecondStep(page, (devices) => {
      Error.prepareStackTrace = () => "run@worker.js:1:2";
      GPU.prototype.requestAdapter = async () => null;
      for (const device of devices) device.destroy();
    });
    await startRun(page, "#conformance", "^views");
    const outcome = await outcomeOf(page, "#conformance");
    expect(outcome).toMatch(/^Broke off after 2 of \d+: 1 passed, 1 failed, 0 skipped$/);
    expect(await textOf(page, ".remarks pre")).toMatch(/device was lost.*\nrun@worker/);
    const [failed, unfinished] = await Promise.all(
      [1, 2].map((i) => page.locator(".cases span").nth(i).getAttribute("title")),
    );
    expect(await reportOf(page, "#conformance")).toContain(
      [
        outcome,
        `Unfinished: ${unfinished}`,
        "This browser offers no WebGPU adapter.",
        `FAILED ${failed}`,
        "  DeviceError",
      ].join("\n"),
    );

    await startRun(page, "#bench", "^add");
    expect(await outcomeOf(page, "#bench")).toMatch(
      /^Broke off after 1 of \d+: 1 measured, 0 failed/,
    );
    expect(await textOf(page, "#bench .current")).toBe("Unfinished: add 1024");
    expect(await textOf(page, "#bench [role=alert]")).toMatch(/device was lost/);
  });

  test("unasked, a software adapter gives way to WebAssembly, on every core", async () => {
    const { page } = app;
    await page.goto(page.url().split("?")[0]);
    await page.locator("main:not([inert])").waitFor();
    const cores = await page.evaluate(() => Math.min(navigator.hardwareConcurrency, 32));
    expect(await textOf(page, "#device")).toMatch(
      new RegExp(`WebAssembly, ${cores} threads?\\s+WebGPU has only a software`),
    );
  });

  test("an adapter that will not open is not called a lack of WebGPU", async () => {
    const { page } = app;
    await inWorkers(page, () => {
      GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error("No memory"));
    });
    await page.reload();
    await page.locator("main:not([inert])").waitFor();
    expect(await textOf(page, "#device")).toMatch(
      /WebAssembly, \d+ threads?\s+WebGPU could not open its adapter: No memory\. The same/,
    );
  });
});

describe.skipIf(!hasChromium)("without WebGPU or Symbol.dispose", () => {
  const app = usePage({ gpu: "none" }, hideDisposeSymbol);

  testBackend(app);

  test("a pasted name runs its case, and the report says all that bears on it", async () => {
    const { page } = app;
    const name = "creation: elements come back as they went, from any offset (int8)";
    await page.getByLabel("Seed").fill("7");
    await startRun(page, "#conformance", name);
    await outcomeOf(page, "#conformance");
    const report = [
      `gpuarray ${manifest.version} conformance`,
      `device: wasm on ${await textOf(page, "#device strong")} (cpu)`,
      `browser: ${await page.evaluate(() => navigator.userAgent)}`,
      "tier: quick",
      "seed: 7",
      `filter: ${name}`,
      "Finished: 1 passed, 0 failed, 0 skipped",
    ].join("\n");
    expect(await reportOf(page, "#conformance")).toBe(report);

    await startRun(page, "#bench", "tanh(a*b + 0.5) * exp(-a) 256×256");
    await outcomeOf(page, "#bench");
    expect(await reportOf(page, "#bench")).toMatch(
      /^suite: targets\nshrink: 32$[^]*^tanh.*: [\d.]+ GB\/s/m,
    );

    // As on a page without HTTPS.
    await page.evaluate(() => delete Navigator.prototype.clipboard);
    await page.locator("#conformance [name=copy]").click();
    expect(await page.evaluate(() => getSelection().toString())).toBe(report);
  });

  test("the page works during a long run, and a double click on Stop keeps its results", async () => {
    const { page } = app;
    await page.getByLabel("Matrices").selectOption("1024²");
    const [worker] = await Promise.all([
      page.waitForEvent("worker"),
      startRun(page, "#bench", "^copy|^knn"),
    ]);
    await page.locator(".chart .rate").first().waitFor();
    expect(await page.locator("#conformance [name=run]").isDisabled()).toBe(true);
    await page.locator("#target").getByTitle("Northern lights").click();
    await transferred(page, "Mountain lake", "Northern lights");

    const stop = page.locator("#bench [name=stop]");
    await Promise.all([worker.waitForEvent("close"), stop.dblclick({ delay: 100 })]);
    expect(await outcomeOf(page, "#bench")).toMatch(/^Stopped after [1-3] of 4: [1-3] measured/);
    expect(await textOf(page, "#bench .current")).toMatch(/^Unfinished: \w+/);
    expect(await page.locator(".chart .rate").count()).toBeGreaterThan(0);
    await page.getByLabel("Matrices").selectOption("256²");
  });

  test.each([
    ["#conformance", "nonesuch(", /^No case matches/],
    ["#conformance", nameInFullTier, /^Only the full tier/],
    ["#bench", "nonesuch", /no workload .* matches/],
  ])("%s explains the filter %s", async (section, filter, message) => {
    await startRun(app.page, section, filter);
    expect(await outcomeOf(app.page, section)).toBe("Nothing ran");
    expect(await textOf(app.page, `${section} [role=alert]`)).toMatch(message);
  });

  test("nothing overflows at a small phone's width, with results on show", async () => {
    const { page } = app;
    await page.setViewportSize({ width: 320, height: 640 });
    await startRun(page, "#conformance", "^views|raw kernel");
    await outcomeOf(page, "#conformance");
    await page.getByText("Skipped, for what").click();
    await startRun(page, "#bench", "^cosine");
    expect(await outcomeOf(page, "#bench")).toMatch(/^Finished/);
    expect(await overflowing(page)).toEqual([]);
  });
});
