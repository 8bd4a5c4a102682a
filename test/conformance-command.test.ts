// `gpuarray conformance`, as the author of a backend uses it from a folder of their own.
import { spawnSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { ConformanceSuite } from "@gpuarray/core/conformance";
import { expect, test } from "vitest";
import { scratchFolder } from "./scratch-folder.js";

const CPU = pathToFileURL("packages/cpu/dist/index.js");

/** The cpu backend, which does `misdeed` to each device that it opens. */
const backend = (misdeed = "") => `
  import * as cpu from "${CPU}";
  export const { listDevices } = cpu;
  export async function openDevice(options) {
    const device = await cpu.openDevice(options);
    ${misdeed}
    return device;
  }`;

const inEye = (misdeed) => backend(`device.eye = () => { ${misdeed} };`);

const folder = scratchFolder({
  "node_modules/mine/package.json": JSON.stringify({
    name: "mine",
    type: "module",
    exports: { import: "./a.js" },
  }),
  "node_modules/mine/a.js": backend('console.log("process", process.pid);'),
  "empty.mjs": "",
  "crashes.mjs": inEye('process.kill(process.pid, "SIGKILL");'),
  "hangs.mjs": inEye("for (;;);"),
  "exits.mjs": inEye("process.exit(0);"),
  "ends-badly.mjs": backend('process.on("exit", () => (process.exitCode = 3));'),
  // Kernels that do nothing leave each output as it was.
  "does nothing.mjs": backend("globalThis.Function = function () { return () => () => {}; };"),
});

const MAIN = resolve("apps/cli/dist/main.js");

const conformance = (...args) =>
  spawnSync(process.execPath, [MAIN, "conformance", ...args], { cwd: folder, encoding: "utf8" });

function report(...args) {
  const { stdout, stderr, status } = conformance("--json", ...args);
  return { ...JSON.parse(stdout), stderr, status };
}

const namesOf = (filter) => new ConformanceSuite(undefined, { filter }).names;

test("jobs run each case once, in processes of their own, and JSON lists them in order", () => {
  const result = report("--backend", "mine", "--filter", "^views", "--jobs", "2");
  const names = namesOf(/^views/);
  expect(result).toMatchObject({ version: 1, seed: 1, passed: names.length, failed: 0, status: 0 });
  expect(result.device.name).toBe("JavaScript");
  expect(result.cases.map(({ name }) => name)).toEqual(names);
  expect(new Set(result.stderr.match(/process \d+/g)).size).toBe(2);
});

test("shards part the cases between them", () => {
  const names = ["1/2", "2/2"].flatMap((shard) =>
    report("--backend", "cpu", "--filter", "^views", "--shard", shard).cases.map(
      ({ name }) => name,
    ),
  );
  expect(names.sort()).toEqual(namesOf(/^views/).toSorted());
});

test("a package's folder stands for its entry", () => {
  const { stdout } = conformance("--backend", "node_modules/mine", "--filter", "^views: slices");
  expect(stdout).toMatch(/^node_modules\/mine on JavaScript: 1 passed, 0 failed, 0 skipped/);
});

test("a failure shows inputs, expected and actual values, and a command that repeats it", () => {
  const filter = String.raw`^elementwise: every length.*\(default`;
  const args = ["--backend", "./does nothing.mjs", "--device", "java", "--filter", filter];
  const { stdout, status } = conformance(...args, "--seed", "7");
  expect(status).toBe(1);
  const [, expected, a, b] =
    /at \[0\] expected (\S+), got NaN\n.*out: .*\n.*input: float32 \[1\].*: (\S+)\n.*input: .*: (\S+)\n/.exec(
      stdout,
    );
  expect(Number(expected)).toBe(a - b);

  const [, command] = /repeat with: npx gpuarray (.*)/.exec(stdout);
  expect(command).toContain("--device java");
  const shell = { cwd: folder, encoding: "utf8", shell: true };
  const repeated = spawnSync(`"${process.execPath}" "${MAIN}" ${command}`, shell);
  const untimed = (text) => text.replace(/ in \S+ m?s\n$/, "");
  expect(untimed(repeated.stdout)).toBe(untimed(stdout));
  expect(conformance(...args, "--seed", "8").stdout).not.toContain(expected);
});

test.for([
  ["crashes", /ended with SIGKILL while running the case/, []],
  ["exits", /ended with code 0 while running the case/, []],
  ["hangs", /still running the case after 5 s/, ["--timeout", "5"]],
])("a backend that %s fails that case alone", ([misdeed, message, args]) => {
  const filter = "^creation: (data that|zeros, ones|arange of integers)";
  const { cases, status } = report("--backend", `./${misdeed}.mjs`, "--filter", filter, ...args);
  expect(cases.map(({ status }) => status)).toEqual(["passed", "failed", "passed"]);
  expect(cases[1].messages.join()).toMatch(message);
  expect(cases[1].repeat).toContain(`--case '${cases[1].name}'`);
  expect(status).toBe(1);
});

test("a crash on the way out fails the last case", () => {
  const { cases } = report("--backend", "./ends-badly.mjs", "--filter", "^views: slices");
  expect(cases[0].messages).toEqual(["The process ended with code 3 while closing its devices."]);
});

test.for([
  [["--backend", "absent"], /no backend "absent" here/],
  [["--backend", "./empty.mjs"], /exports no openDevice/],
  [["--backend", "cpu", "--device", "1"], /no device matches 1\. There are: 0 \(JavaScript\)/],
  [["--backend", "cpu", "--filter", "no such case"], /No case of the quick tier/],
  [["--backend", "cpu", "--case", "views"], /No case is named "views"/],
  [["--backend", "cpu", "--jobs", "0"], /above 0/],
])("%j is refused in one line", ([args, message]) => {
  const { stdout, stderr, status } = conformance(...args);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toMatch(message);
  expect({ stdout, status }).toEqual({ stdout: "", status: 1 });
});

test("a backend on another copy of core is refused, since no error's class would match", () => {
  for (const name of ["core", "cpu"]) {
    for (const part of ["package.json", "dist"]) {
      const copy = join(folder, "node_modules/@gpuarray", name, part);
      cpSync(join("packages", name, part), copy, { recursive: true });
    }
  }
  // Until its dependencies are there the backend cannot load, and must not leave the command waiting.
  expect(conformance("--backend", "@gpuarray/cpu").stderr).toMatch(
    /ended with code 1 while opening/,
  );
  for (const name of ["@petamoriken", "env-paths"]) {
    symlinkSync(resolve("node_modules", name), join(folder, "node_modules", name));
  }
  expect(conformance("--backend", "@gpuarray/cpu").stderr).toMatch(/another copy of @gpuarray/);
});
