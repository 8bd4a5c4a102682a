// Runs conformance cases under a checker of races and stray accesses, in parallel shards. One more
// process plants a fault, and the run fails unless the checker reports that.
//
//   node scripts/sanitize.js <memcheck|racecheck|oclgrind>
//     [--filter RE] [--tier full] [--profile NAME] [--jobs N]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { parseFilter } from "@gpuarray/cli/filter";
import { rawKernel } from "@gpuarray/core";
import { ConformanceSuite } from "@gpuarray/core/conformance";
import { cases } from "@gpuarray/cli/cases";

const computeSanitizer = (tool) => ({
  backend: "cuda",
  options: { cublas: false },
  // Some cases make the driver refuse a call.
  launcher: ["compute-sanitizer", "--tool", tool, "--report-api-errors", "no"],
  report: /^=+ (?!COMPUTE-SANITIZER|\w+ SUMMARY: 0 )/,
});

const RACE = {
  cuda: "__shared__ volatile int cell; cell = threadIdx.x; out[threadIdx.x] = cell;",
  opencl: "__local volatile int cell; cell = get_local_id(0); out[get_local_id(0)] = cell;",
};

const CHECKERS = {
  memcheck: {
    ...computeSanitizer("memcheck"),
    fault: { cuda: "out[threadIdx.x + (1ll << 36)] = 1;" },
    faultReport: /Invalid __global__ write/,
  },
  racecheck: { ...computeSanitizer("racecheck"), fault: RACE, faultReport: /Race reported/ },
  oclgrind: {
    backend: "opencl",
    // It calls itself a CPU, whose profile has groups of one thread.
    options: { device: "Oclgrind", profile: "gpu" },
    // The oclgrind command preloads its own OpenCL functions, which crashes the drivers that our
    // addon reaches through the system's loader. So it is loaded as a driver itself.
    launcher: [],
    env: {
      OCL_ICD_VENDORS: process.env.OCLGRIND_ICD ?? "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
      OCLGRIND_DATA_RACES: "1",
      OCLGRIND_MAX_ERRORS: "20",
      OCLGRIND_NUM_THREADS: "1",
    },
    report: /^\s+Kernel: /,
    fault: RACE,
    faultReport: /data race/,
  },
};

/** Each engine, under the profiles that use shared memory and many passes. */
const ENGINES =
  "^(elementwise|reductions|matmul|cdist|knn|indexing|ordering|signal|random):.*(default|stress) profile|^knn:.* on hostile data, by euclidean";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    filter: { type: "string", default: ENGINES },
    tier: { type: "string", default: "quick" },
    // For the cases that name none.
    profile: { type: "string" },
    jobs: { type: "string", default: String(availableParallelism()) },
    // For the script's own children: a shard's index, or "fault".
    part: { type: "string" },
  },
});
const [name] = positionals;
if (!Object.hasOwn(CHECKERS, name)) throw new Error(`Name one of ${Object.keys(CHECKERS)}.`);
const checker = CHECKERS[name];
const choice = { tier: values.tier, filter: parseFilter(values.filter), cases };
const caseCount = new ConformanceSuite(open, choice).names.length;
if (caseCount === 0) throw new Error("The filter leaves no case.");
const count = Math.min(Number(values.jobs), caseCount);
if (!Number.isInteger(count) || count < 1) throw new Error("--jobs must be a positive integer.");

async function open(options) {
  const { openDevice } = await import(`@gpuarray/${checker.backend}`);
  const profile = options?.profile ?? values.profile ?? checker.options.profile;
  return openDevice({ ...options, ...checker.options, profile });
}

async function plantFault() {
  const params = { out: { dtype: "int32", access: "readwrite" } };
  const device = await open();
  const planted = device.compile(rawKernel({ name: "planted", params, source: checker.fault }));
  planted.launch({ out: device.empty(64, { dtype: "int32" }) }, { groups: 1, groupSize: 64 });
  await device.synchronize();
}

async function runShard(index) {
  const suite = new ConformanceSuite(open, { ...choice, shard: { index, count } });
  for (const name of suite.names) {
    const { status, messages, milliseconds } = await suite.run(name);
    // The checkers' reports must come just before their case, so they share a stream.
    console.error([`${status} ${name} in ${Math.round(milliseconds)} ms`, ...messages].join("\n"));
    if (status === "failed") process.exitCode = 1;
  }
  suite.close();
}

/** Runs one part under the checker. */
async function check(part, onLine) {
  const [command, ...args] = [...checker.launcher, process.execPath, ...process.argv.slice(1)];
  const env = { ...process.env, ...checker.env, GPUARRAY_CACHE: "off" };
  const child = spawn(command, [...args, `--part=${part}`], { env });
  const lines = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => (lines.push(line), onLine?.(line)));
  }
  const [code] = await once(child, "close");
  return { code, lines, hasReport: lines.some((line) => checker.report.test(line)) };
}

async function checkAll() {
  const [fault, ...shards] = await Promise.all([
    check("fault"),
    ...Array.from({ length: count }, (_, i) => check(i, (line) => console.log(`[${i}] ${line}`))),
  ]);
  const isFound = fault.hasReport && fault.lines.some((line) => checker.faultReport.test(line));
  const isClean = shards.every(({ code, hasReport }) => code === 0 && !hasReport);
  if (!isFound) console.log(fault.lines.join("\n"));
  console.log(
    `${name}: the planted fault was ${isFound ? "found" : "MISSED"}, ` +
      `and the ${caseCount} cases are ${isClean ? "clean" : "NOT clean"}.`,
  );
  if (!isFound || !isClean) process.exitCode = 1;
}

if (values.part === undefined) await checkAll();
else if (values.part === "fault") await plantFault();
else await runShard(Number(values.part));
