import { writeFileSync } from "node:fs";
import { openerFor, type DeviceChoice } from "../backends.js";
import { selectWorkloads, yardstickFor, type Selection } from "../bench/catalogue.js";
import { formatNumber, formatRate, rateOf, remarksOn, REPORT_VERSION } from "../bench/report.js";
import type { Report, Row } from "../bench/report.js";
import { runWorkload } from "../bench/run.js";
import { concerning } from "../errors.js";
import { checkNotRedirected } from "../files/destination.js";
import { commandOnOneBackend, exitingWith } from "../options.js";
import { clearProgress, formatTable, showProgress } from "../terminal.js";
import { bypassCachesFor, versionsOf, withBenchOptions } from "./bench-setup.js";

interface BenchOptions extends DeviceChoice, Selection {
  readonly batch: number;
  readonly json?: string;
}

function cellsOf(row: Row, rows: readonly Row[], selection: Selection): string[] {
  if (row.microseconds === undefined) return [row.name, "", "", "", remarksOn(row, rows)];
  const { name } = yardstickFor(row.work, selection);
  const yardstick = rows.find((other) => other.name === name && !other.error);
  const share = yardstick && (100 * rateOf(row)) / rateOf(yardstick);
  return [
    row.name,
    formatNumber(row.microseconds),
    formatRate(row),
    share ? `${Math.round(share)}% of ${"bytes" in row.work ? "copy" : "matmul"}` : "",
    remarksOn(row, rows),
  ];
}

/** Times a suite on one backend, and says whether all that the device can run was right. */
async function bench(options: BenchOptions): Promise<boolean> {
  const workloads = selectWorkloads(options);
  const { json } = options;
  if (json) await concerning(`cannot write ${json}`, () => checkNotRedirected(json));
  bypassCachesFor(workloads);
  const open = openerFor(options);
  using device = await open();
  const { backend, name, kind, features } = device.info;
  const rows: Row[] = [];
  const report: Report = {
    version: REPORT_VERSION,
    runner: backend,
    device: { name, kind },
    versions: versionsOf(device),
    shrink: options.shrink,
    batchMilliseconds: options.batch,
    rows,
  };
  for (const workload of workloads) {
    if (process.stderr.isTTY) showProgress(workload.name);
    rows.push(await runWorkload(device, open, workload, options.batch));
    // After each row, so that a run that is stopped keeps the rest.
    if (json) writeFileSync(json, JSON.stringify(report, null, 2));
  }
  clearProgress();
  console.log(`${backend} on ${name}${features.vendorBlas ? `, with ${features.vendorBlas}` : ""}`);
  const cells = rows.map((row) => cellsOf(row, rows, options));
  console.log(formatTable(["workload", "µs", "rate", "share", "remarks"], cells));
  return rows.every(({ error, unsupported }) => !error || unsupported);
}

export const benchCommand = withBenchOptions(commandOnOneBackend("bench"))
  .description("time common operations, each after checking its result")
  .option("--json <file>", "also save the results, with the device and versions")
  .action(exitingWith(bench));
