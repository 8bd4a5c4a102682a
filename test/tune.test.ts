// The search runs real kernels here, but is told their times, so nothing depends on the clock.
import { CompileError } from "@gpuarray/core";
import { createDevice } from "@gpuarray/core/backend";
import { profileFileOf } from "@gpuarray/core/node";
import { openDevice } from "@gpuarray/cpu";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { rehearse } from "../apps/cli/src/bench/measure.js";
import { probesOf } from "../apps/cli/src/bench/probes.js";
import { checksFor, verifyOn } from "../apps/cli/src/tune/checks.js";
import { search } from "../apps/cli/src/tune/search.js";
import { DESCRIPTION, JavaScriptBackend } from "../packages/cpu/src/backend.js";
import { describeOn } from "./backends.js";
import { makeFolder } from "./cli-folder.js";

const SIDES = { streamed: 64, multiplied: 64 };

/** `plant` may replace methods of the backend that is opened with a profile. */
async function searchWith({ cost, plant = () => ({}), hasTime = () => true }) {
  const devices = [];
  const open = async (options) => {
    const faults = plant(options?.profile ?? {}, new JavaScriptBackend());
    devices.push(createDevice(Object.assign(new JavaScriptBackend(), faults), options));
    return devices.at(-1);
  };
  const rehearsed = new Set();
  async function time(device, workload) {
    const key = `${devices.indexOf(device)} ${workload.name}`;
    if (!rehearsed.has(key))
      await rehearse(device, workload, probesOf(workload.inputs, workload.oracle));
    rehearsed.add(key);
    return cost(device.info.profile, workload);
  }
  using first = await open();
  const outcome = await search(first, {
    open,
    sides: SIDES,
    time,
    hasTime,
    onTry() {},
    onAttempt() {},
  });
  for (const device of devices.slice(1)) expect(() => device.flush()).toThrow(/disposed/);
  return outcome;
}

/** Lets the search try this many candidates. The first is tileDepth 128. */
const tries = (count) => () => count-- > 0;

const isTiled = ({ operation }) => ["matmul", "cdist"].includes(operation);
const deeperIsFaster = ({ tileDepth }) => 1000 / tileDepth;

test("the search climbs to the best value of each parameter, and reports the times", async () => {
  const { profile, isImproved, isComplete, workloads } = await searchWith({
    cost: ({ tileDepth, vectorWidth }, workload) =>
      isTiled(workload) ? 10 + Math.abs(Math.log2(tileDepth / 16)) : 80 / vectorWidth,
  });
  expect(profile).toMatchObject({ tileDepth: 16, vectorWidth: 8, groupSize: 1, tileThreads: 8 });
  expect([isImproved, isComplete]).toEqual([true, true]);
  expect(workloads).toContainEqual({ name: "matmul 64×64", before: 12, after: 10 });
  expect(workloads).toContainEqual({ name: "sum 64×64", before: 20, after: 10 });
});

test("out of time, it keeps what it has found", async () => {
  const outcome = await searchWith({ cost: deeperIsFaster, hasTime: tries(1) });
  expect(outcome).toMatchObject({ profile: { tileDepth: 128 }, isComplete: false });
  expect(outcome.attempts).toEqual([
    { parameter: "tileDepth", value: 128, verdict: "faster", speedup: expect.closeTo(2) },
  ]);
});

/** A cost of 100 under the first profile, and of `other` under any candidate. */
const candidateCosts = (other) => (profile, workload) =>
  profile.name === "cpu" ? 100 : other(workload);

const inTurn = (...costs) => {
  let calls = 0;
  return () => costs[calls++ % costs.length];
};

test.each([
  ["is too small", () => 99, "no clear gain"],
  ["is within the noise", inTurn(70, 70, 90, 90, 110, 110, 80, 80, 105, 105), "no clear gain"],
  ["costs another goal much", ({ operation }) => (operation === "cdist" ? 110 : 50), "slower"],
  ["costs transposed operands much", ({ name }) => (name.includes("ᵀ") ? 110 : 50), "slower"],
])("a gain that %s is not kept", async (_, other, verdict) => {
  const outcome = await searchWith({ cost: candidateCosts(other), hasTime: tries(1) });
  expect(outcome).toMatchObject({ isImproved: false, attempts: [{ verdict }] });
  expect(outcome.profile.name).toBe("cpu");
});

test("a loss that is within the noise does not stand in the way of a gain", async () => {
  const unsteady = inTurn(110, 90, 110, 95, 110);
  const cost = candidateCosts(({ name }) => (name === "matmul 16×16" ? unsteady() : 50));
  expect(await searchWith({ cost, hasTime: tries(1) })).toMatchObject({ isImproved: true });
});

test("small losses that add up are not kept", async () => {
  const cost = ({ tileDepth }, { operation }) =>
    operation === "cdist" ? 1.04 ** Math.log2(64 / tileDepth) : tileDepth;
  const { profile, isImproved, attempts } = await searchWith({ cost, hasTime: tries(3) });
  expect(attempts.map(({ verdict }) => verdict)).toEqual(["slower", "faster", "faster"]);
  expect([isImproved, profile.name]).toEqual([false, "cpu"]);
});

test.each([
  {
    fault: "computes nothing",
    plant: () => ({ launch() {} }),
    error: /result 0 has 0 at/,
  },
  {
    fault: "gets one element of a ragged product wrong",
    plant: ({ launch }) => ({
      launch(program, buffers, args, groups) {
        launch(program, buffers, args, groups);
        if (new Int32Array(args.slice().buffer).includes(61)) new Float32Array(buffers.at(-1))[7]++;
      },
    }),
    error: /matmul is wrong for 61×68 by 68×61 float32/,
  },
  {
    fault: "does not compile",
    plant: () => ({
      compile(source, { name }) {
        throw new CompileError(name, "out of registers", source);
      },
    }),
    error: /compile/,
  },
  {
    fault: "needs too much shared memory",
    plant: () => ({
      description: { ...DESCRIPTION, limits: { ...DESCRIPTION.limits, maxSharedBytes: 64 } },
    }),
    error: /shared/,
  },
])("a fast candidate that $fault is rejected, and the search goes on", async ({ plant, error }) => {
  const { profile, attempts } = await searchWith({
    cost: ({ tileDepth }) => (tileDepth === 64 ? 2 : 1),
    plant: ({ tileDepth }, good) => (tileDepth === 128 ? plant(good) : {}),
    hasTime: tries(2),
  });
  expect(attempts[0]).toMatchObject({ verdict: "rejected", error: expect.stringMatching(error) });
  expect(profile.tileDepth).toBe(32);
});

test("a candidate that the device would cut down is rejected", async () => {
  const limits = { ...DESCRIPTION.limits, maxGroupSize: 64 };
  const plant = () => ({ description: { ...DESCRIPTION, limits } });
  const { attempts } = await searchWith({ cost: () => 1, plant });
  const rejected = attempts.filter(({ verdict }) => verdict === "rejected");
  expect(rejected).toMatchObject([{ parameter: "tileThreads", value: 16 }]);
});

describeOn("webgpu", ({ openDevice }) => {
  test("a sound device of another backend passes the checks", async () => {
    using device = await openDevice();
    const { maps } = checksFor(SIDES, device.info.dtypes);
    for (const check of maps) await expect(verifyOn(device, check)).resolves.toBeUndefined();
  });
});

const folder = makeFolder();
afterEach(() => void vi.unstubAllEnvs());

const tune = (options) => folder.run(`tune --backend ${resolve("test/tune-clock.js")} ${options}`);

test("the command saves a faster profile for openDevice, and can forget it", async () => {
  vi.stubEnv("GPUARRAY_PROFILES", folder.path("profiles"));
  const file = profileFileOf(DESCRIPTION);
  const dry = await tune("--budget 1 --dry-run --json");
  expect(JSON.parse(dry.stdout)).toMatchObject({
    version: 1,
    before: { tileDepth: 64 },
    after: { tileDepth: 128 },
    saved: null,
  });
  expect(existsSync(file)).toBe(false);

  const { stdout, stderr } = await tune("--budget 1");
  expect(stderr).toMatch(/tileDepth 128: faster \(×2.00\)\ntime ran out/);
  expect(stdout).toMatch(/matmul 128×128 +10,000 +5,000 +×2.00.*tileDepth +64 +128/s);
  expect(stdout).toContain("Tried 1 candidate for cpu on JavaScript, and rejected none");
  expect(stdout).toContain(`Saved ${file}`);
  using device = await openDevice();
  expect(device.info.profile).toMatchObject({ name: "tuned", file, tileDepth: 128 });

  expect((await folder.run("tune --backend cpu --forget")).stdout).toBe(`Deleted ${file}\n`);
  expect(existsSync(file)).toBe(false);
  expect((await folder.run("tune --backend cpu --forget")).stdout).toMatch(/has no saved profile/);
});

test("the command does not search for what it could not save", async () => {
  vi.stubEnv("GPUARRAY_PROFILES", "off");
  const { stderr, status } = await folder.run("tune --backend cpu");
  expect(stderr).toMatch(/^error: GPUARRAY_PROFILES is off.*--dry-run/);
  expect(status).toBe(1);
});
