import type { Device, DeviceSummary, Profile } from "@gpuarray/core";
import { forgetProfile, profileFileOf, saveProfile } from "@gpuarray/core/node";
import { Command, Option } from "commander";
import { openerFor } from "../backends.js";
import { formatNumber } from "../bench/report.js";
import { openBestDevice } from "../best-device.js";
import { concerning, UsageError } from "../errors.js";
import { backendOption, deviceOption, parsePositive } from "../options.js";
import {
  clearProgress,
  formatTable,
  note,
  plural,
  printReport,
  showProgress,
} from "../terminal.js";
import { changesBetween, settingsOf } from "../tune/parameters.js";
import { search, type Attempt, type Outcome } from "../tune/search.js";
import { sidesFor, timeOn } from "../tune/workloads.js";

interface TuneOptions {
  readonly backend?: string;
  readonly device?: number | string;
  readonly budget: number;
  readonly dryRun?: boolean;
  readonly forget?: boolean;
  readonly json?: boolean;
}

async function bestBackend({ device }: TuneOptions): Promise<string> {
  using best = await openBestDevice({ device, profile: {} });
  return best.info.backend;
}

function forget({ info }: Device, json = false): void {
  const file = forgetProfile(info);
  if (json) printReport({ backend: info.backend, device: info.name, deleted: file ?? null });
  else
    console.log(file ? `Deleted ${file}` : `${info.backend} on ${info.name} has no saved profile.`);
}

function detailOf(attempt: Attempt): string {
  if (attempt.verdict === "rejected") return attempt.error;
  const speedup = `×${attempt.speedup.toFixed(2)}`;
  return attempt.verdict === "slower" ? `${speedup} on ${attempt.workload}` : speedup;
}

const describe = (attempt: Attempt): string =>
  `${attempt.parameter} ${attempt.value}: ${attempt.verdict} (${detailOf(attempt)})`;

function printOutcome(before: Profile, { profile, workloads }: Outcome): void {
  const times = workloads.map(({ name, before, after }) => [
    name,
    formatNumber(before),
    formatNumber(after),
    `×${(before / after).toFixed(2)}`,
  ]);
  if (times.length > 0)
    console.log(`${formatTable(["workload", "µs before", "µs after", "speedup"], times)}\n`);
  const changes = changesBetween(before, profile).map(({ name }) =>
    [name, before[name], profile[name]].map(String),
  );
  if (changes.length > 0)
    console.log(`${formatTable(["parameter", "before", "after"], changes)}\n`);
}

function summaryOf({ backend, name }: DeviceSummary, { attempts }: Outcome): string {
  const rejected = attempts.filter(({ verdict }) => verdict === "rejected").length;
  return `Tried ${plural(attempts.length, "candidate")} for ${backend} on ${name}, and rejected ${rejected || "none"} as wrong or unable to run.`;
}

function conclusionOf({ isImproved, workloads }: Outcome, file: string | undefined): string {
  if (isImproved) return file ? `Saved ${file}` : "This was a dry run, so nothing is saved.";
  return workloads.length > 0
    ? "The gains did not hold up when timed again, so the profile stays as it was."
    : "Nothing was clearly faster, so the profile stays as it was.";
}

async function tune(options: TuneOptions): Promise<void> {
  const deadline = performance.now() + 1000 * options.budget;
  const backend = options.backend ?? (await bestBackend(options));
  // cuBLAS would hide the tile kernel, which serves distances and much of BLAS all the same.
  const open = openerFor({ backend, device: options.device, cublas: false });
  using first = await open(options.forget ? { profile: {} } : {});
  const { info } = first;
  const place = profileFileOf(info);
  if (place === undefined && !options.dryRun) {
    throw new UsageError(
      "GPUARRAY_PROFILES is off. Unset it, or pass --dry-run to search without saving.",
    );
  }
  if (options.forget) return forget(first, options.json);

  note(`tuning ${info.backend} on ${info.name}, from the ${info.profile.name} profile`);
  const outcome = await search(first, {
    open,
    sides: await sidesFor(first),
    time: timeOn,
    hasTime: () => performance.now() < deadline,
    onTry: (name, value) => process.stderr.isTTY && showProgress(`trying ${name} ${value}`),
    onAttempt: (attempt) => note(describe(attempt)),
  });
  if (!outcome.isComplete) note("time ran out. A larger --budget tries more");
  const save = (): string => saveProfile(info, settingsOf(outcome.profile));
  const isSaved = outcome.isImproved && !options.dryRun;
  const file = isSaved ? await concerning(`cannot save ${place}`, save) : undefined;

  if (options.json) {
    const { profile, ...rest } = outcome;
    const [before, after] = [info.profile, profile].map(settingsOf);
    const subject = { backend: info.backend, device: info.name };
    return printReport({ ...subject, before, after, ...rest, saved: file ?? null });
  }
  clearProgress();
  printOutcome(info.profile, outcome);
  console.log(summaryOf(info, outcome));
  console.log(conclusionOf(outcome, file));
}

export const tuneCommand = new Command("tune")
  .description("search for a device's fastest profile, and save it for openDevice")
  .addOption(backendOption())
  .addOption(deviceOption())
  .option("--budget <seconds>", "start no more candidates after this long", parsePositive, 35)
  .option("--dry-run", "search, but save nothing")
  .addOption(new Option("--forget", "delete the saved profile").conflicts(["budget", "dryRun"]))
  .option("--json", "print the result as JSON")
  .addHelpText("after", "\nWithout --backend, the best device here is tuned.")
  .action(tune);
