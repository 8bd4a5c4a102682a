// Empty projects install the tarballs with install scripts off, and use them in every way.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build, createLogger, createServer, preview } from "vite";
import { beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { hasChromium, launchChromium } from "../chromium.js";
import { scratchFolder } from "../scratch-folder.js";
import { install, run } from "./npm.js";

const tarballs = inject("tarballs");
const installInto = (folder, names) =>
  install(folder, ["--ignore-scripts", ...names.map((name) => tarballs[name])]);

/** Prints 6, or why there is no device. It needs `core` and `backend` in scope. */
const SUM = `
  backend.openDevice().then(
    async (device) => console.log(await core.sum(device.arange(4)).item()),
    (error) => console.log(error instanceof core.UnavailableError && error.message),
  );`;
const importing = (backend) =>
  `import * as core from "@gpuarray/core"; import * as backend from "@gpuarray/${backend}"; ${SUM}`;

describe.for(["cpu", "cuda", "opencl", "wasm", "webgpu"])("core and %s", (name) => {
  const folder = scratchFolder({
    "main.mjs": importing(name),
    "main.cjs": `const core = require("@gpuarray/core"), backend = require("@gpuarray/${name}"); ${SUM}`,
  });
  beforeAll(() => installInto(folder, ["core", name]));

  // Without a driver, it must get as far as the checkout does, which is past loading the addon.
  test.for(["main.mjs", "main.cjs"])("work from %s", async (file) => {
    const expected = inject("missingBackends")[name] ?? 6;
    expect(await run(folder, ["node", file])).toBe(`${expected}\n`);
  });
});

const LIBRARIES = {
  linalg: "library.det(device.array([[0, 1], [2, 0]]))",
  fft: "library.irfft(library.rfft(device.array([1, -2]))).slice(1)",
  sparse: "(await library.fromDense(device.array([[0, 1], [-3, 0]]))).sum()",
};

describe.for(Object.entries(LIBRARIES))("%s", ([name, minusTwo]) => {
  const folder = scratchFolder({
    "main.mjs": `
      import { openDevice } from "@gpuarray/cpu";
      import * as library from "@gpuarray/${name}";
      import { cases } from "@gpuarray/${name}/conformance";
      const device = await openDevice();
      console.log(await ${minusTwo}.item(), cases.length > 0);`,
  });

  test("needs only core and one backend", async () => {
    await installInto(folder, ["core", "cpu", name]);
    expect(await run(folder, ["node", "main.mjs"])).toBe("-2 true\n");
  });
});

const LOCAL = { host: "127.0.0.1", port: 0 };

describe("all the packages", () => {
  const folder = scratchFolder({
    "cpu.js": `${importing("cpu")} export * from "@gpuarray/npy";`,
    "webgpu.js": importing("webgpu"),
    "wasm.js": importing("wasm"),
    "index.html": `<link rel="icon" href="data:," /><script type="module" src="wasm.js"></script>`,
  });
  beforeAll(() => installInto(folder, ["cli", ...readdirSync("packages")]));

  test("give a command", async () => {
    const command = [join(folder, "node_modules/.bin/gpuarray"), "devices"];
    expect(await run(folder, command)).toMatch(/^cpu /m);
  });

  test.for([
    ["cpu", /^6\n/],
    ["webgpu", /^There is no navigator\.gpu/],
  ])("give Vite a browser build of %s that needs nothing of Node's", async ([name, output]) => {
    const customLogger = createLogger("silent");
    const warnings = [];
    customLogger.warn = customLogger.warnOnce = (message) => warnings.push(message);
    const rolldownOptions = {
      input: join(folder, `${name}.js`),
      output: { entryFileNames: "main.mjs" },
    };
    await build({ root: folder, customLogger, build: { rolldownOptions } });
    expect(warnings).toEqual([]);
    expect(await run(folder, ["node", "dist/main.mjs"])).toMatch(output);
  });

  test.skipIf(!hasChromium).for(["serves", "builds"])(
    "run wasm in a page that Vite %s",
    async (mode) => {
      const config = { root: folder, logLevel: "error", server: LOCAL, preview: LOCAL };
      if (mode === "builds") await build(config);
      const server =
        mode === "builds" ? await preview(config) : await (await createServer(config)).listen();
      const browser = await launchChromium("none");
      onTestFinished(() => Promise.all([browser.close(), server.close()]));
      const page = await browser.newPage();
      const logged = page.waitForEvent("console", (message) => message.type() === "log");
      await page.goto(server.resolvedUrls.local[0]);
      expect((await logged).text()).toBe("6");
    },
  );
});
