import { Option } from "commander";
import { ArgumentError } from "@gpuarray/core";
import { ConformanceSuite, type ConformanceOptions, type Tier } from "@gpuarray/core/conformance";
import { openerFor, type DeviceChoice } from "../backends.js";
import { cases } from "../conformance/cases.js";
import { runInWorkers } from "../conformance/pool.js";
import { commandLine, countStatuses, formatOutcome, type Outcome } from "../conformance/report.js";
import { serve } from "../conformance/serve.js";
import {
  argumentsOf,
  commandOnOneBackend,
  exitingWith,
  parsePositive,
  parseShard,
  parseWhole,
} from "../options.js";
import { clearProgress, formatDuration, showProgress } from "../terminal.js";

interface Options extends DeviceChoice, ConformanceOptions {
  readonly tier: Tier;
  readonly seed: number;
  readonly case?: string;
  readonly jobs: number;
  readonly timeout: number;
  readonly json?: boolean;
  readonly verbose?: boolean;
  readonly worker?: boolean;
}

/** Raised when a field of the JSON report changes its meaning or goes away. */
const REPORT_VERSION = 1;

function chooseCases(options: Options): readonly string[] {
  const { tier, filter, shard, case: only } = options;
  const namesOf = (choice: ConformanceOptions): readonly string[] =>
    new ConformanceSuite(openerFor(options), { ...choice, cases }).names;
  if (only !== undefined) {
    if (namesOf({ tier: "full" }).includes(only)) return [only];
    throw new ArgumentError(`No case is named "${only}". Use --filter to match part of a name.`);
  }
  const names = namesOf({ tier, filter, shard });
  if (names.length > 0) return names;
  throw new ArgumentError(`No case of the ${tier} tier is left by --filter and --shard.`);
}

/** Runs the conformance suite on one backend, and says whether nothing failed. */
async function conformance(options: Options): Promise<boolean> {
  const { backend, seed, jobs, timeout, json, verbose } = options;
  const names = chooseCases(options);
  const args = ["conformance", ...argumentsOf(options), "--seed", String(seed)];
  const outcomes: Outcome[] = [];
  const start = performance.now();

  const device = await runInWorkers(names, {
    args: [...args, "--worker"],
    jobs,
    timeout,
    onResult(result) {
      const { name, status } = result;
      const repeat = commandLine(["npx", "gpuarray", ...args, "--case", name]);
      const outcome = status === "failed" ? { ...result, repeat } : result;
      outcomes.push(outcome);
      clearProgress();
      if (!json && (verbose || status !== "passed")) console.log(formatOutcome(outcome));
      if (process.stderr.isTTY) showProgress(`${outcomes.length} of ${names.length}: ${name}`);
    },
  });
  clearProgress();

  const milliseconds = performance.now() - start;
  const counts = countStatuses(outcomes);
  if (json) {
    const cases = outcomes.toSorted((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
    const report = { version: REPORT_VERSION, device, seed, ...counts, milliseconds, cases };
    console.log(JSON.stringify(report, undefined, 2));
  } else {
    const summary = Object.entries(counts).map(([status, count]) => `${count} ${status}`);
    console.log(
      `${backend} on ${device.name}: ${summary.join(", ")} in ${formatDuration(milliseconds)}`,
    );
  }
  return counts.failed === 0;
}

export const conformanceCommand = commandOnOneBackend("conformance")
  .description("run the conformance suite")
  .addOption(
    new Option("--tier <tier>", "how much of it").choices(["quick", "full"]).default("quick"),
  )
  .addOption(
    new Option("--case <name>", "only this case, of either tier").conflicts(["filter", "shard"]),
  )
  .option("--seed <n>", "the seed of the random inputs", parseWhole, 1)
  .option("--shard <i/n>", "only the i-th of n equal parts", parseShard)
  .option("--jobs <n>", "how many processes run cases at once", parsePositive, 1)
  .option("--timeout <seconds>", "how long one case may take", parsePositive, 600)
  .option("--json", "print one JSON report at the end")
  .option("--verbose", "also list the cases that pass")
  .addOption(new Option("--worker").hideHelp())
  .action((options: Options) =>
    options.worker ? serve(openerFor(options), options.seed) : exitingWith(conformance)(options),
  );
