// Spoils the arguments of good calls, and prints those that end in anything but a GpuArrayError.
// Each odd value goes in each place, and then seeded pairs of them do.
import { writeSync } from "node:fs";
import { GpuArrayError, isGpuArray } from "@gpuarray/core";
import { backendOf } from "@gpuarray/core/backend";
import * as cpu from "@gpuarray/cpu";
import fc from "fast-check";
import { goodCalls } from "./good-calls.js";
import { deviceValues, HOST_VALUES } from "./odd-values.js";
import { lentArray } from "./sharing.js";

const [backendName, pattern, seed = "1"] = process.argv.slice(2);
const PAIRS = { seed: Number(seed), numRuns: 20 };

const backend = await import(`@gpuarray/${backendName}`);
const device = await backend.openDevice({ memoryLimit: 2 ** 24 });
const values = { ...HOST_VALUES, ...deviceValues(device, await cpu.openDevice()) };
const lent = await lentArray(backend, device);
const calls = goodCalls(backend, device, lent).filter(({ name }) => name.match(pattern));

// Hours of work are no fault, so calls with huge values are planned and compiled, but not launched.
let isHuge = false;
const driver = backendOf(device);
const launch = driver.launch.bind(driver);
driver.launch = (...args) => isHuge || launch(...args);

const isRecord = (value) => value?.constructor === Object;

/** The error that a call ends in, or with `reads` the read of its result. */
async function errorOf(run, args, { reads = false } = {}) {
  try {
    const before = device.memory().live;
    const result = await run(...args);
    if (reads && isGpuArray(result) && result.size < 100) await result.data();
    const isNew = device.memory().live > before || (result?.info && result !== device);
    if (isNew && !args.includes(result)) result?.dispose?.();
    return undefined;
  } catch (error) {
    return error;
  }
}

/** The way to every item of `value`, however deep. */
function pathsIn(value) {
  const keys = Array.isArray(value) || isRecord(value) ? Object.keys(value) : [];
  return keys.flatMap((key) => [[key], ...pathsIn(value[key]).map((rest) => [key, ...rest])]);
}

function replaced(value, [key, ...rest], item) {
  if (key === undefined) return item;
  const copy = Array.isArray(value) ? [...value] : { ...value };
  return Object.assign(copy, { [key]: replaced(value?.[key], rest, item) });
}

/** Where a call can be spoiled. The refusal of an unknown option lists the real ones. */
async function placesIn(run, args) {
  const last = String(args.length - (isRecord(args.at(-1)) ? 1 : 0));
  const refusal = await errorOf(run, replaced(args, [last, "unheardOf"], 1));
  const options = refusal?.message.match(/It has (.*)\.$/)?.[1].split(", ") ?? [];
  const paths = [...pathsIn(args), [last], ...options.map((option) => [last, option])];
  return [...new Map(paths.map((path) => [path.join(), path])).values()];
}

function changesAt(places) {
  const singles = places.flatMap((path) => Object.keys(values).map((odd) => ({ path, odd })));
  const change = fc.constantFrom(...singles);
  const isApart = ([a, b]) => a.path.some((key, i) => i < b.path.length && key !== b.path[i]);
  const pairs = fc.sample(fc.tuple(change, change), PAIRS).filter(isApart);
  return [...singles.map((single) => [single]), ...pairs];
}

async function goodArguments({ name, run, candidates }) {
  for (const args of candidates) if (!(await errorOf(run, args))) return args;
  throw new Error(`good-calls.js has no call of ${name} that works.`);
}

const failures = [];
let refusals = 0;
for (const call of calls) {
  const good = await goodArguments(call);
  for (const changes of changesAt(await placesIn(call.run, good))) {
    const label = `${call.name} with ${changes.map(({ path, odd }) => `${odd} at ${path.join(".")}`).join(" and ")}`;
    // If the process crashes or hangs, the last line says where.
    writeSync(3, `${label}\n`);
    const args = changes.reduce((list, { path, odd }) => replaced(list, path, values[odd]), good);
    isHuge = label.includes("huge");
    const error = await errorOf(call.run, args, { reads: true });
    isHuge = false;
    if (error instanceof GpuArrayError) refusals++;
    else if (error) failures.push(`${label}: ${error}`);
  }
}
lent.dispose();
console.log(JSON.stringify({ failures, refusals, sum: await device.array([1, 2]).sum().item() }));
