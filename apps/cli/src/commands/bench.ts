import { readFileSync } from "node:fs";
import { openerFor, type DeviceChoice } from "../backends.js";
import { measure } from "../bench/measure.js";
import { WORKLOADS, type Workload } from "../bench/workloads.js";
import { commandOnOneBackend, exitingWith } from "../options.js";
import { clearProgress, formatTable, showProgress } from "../terminal.js";

/** What a peer's runner prints: microseconds by workload, then by the peer's name. */
type PeerTimes = Readonly<Partial<Record<string, Readonly<Record<string, number>>>>>;

const rateOf = ({ work }: Workload, microseconds: number): string =>
  "bytes" in work
    ? `${(work.bytes / microseconds / 1e3).toFixed(0)} GB/s`
    : `${(work.flops / microseconds / 1e6).toFixed(1)} TFLOP/s`;

/** Times the workloads on one backend, beside the fastest peer if a file of their times is given. */
async function bench(
  options: DeviceChoice & { readonly filter?: RegExp; readonly peers?: string },
): Promise<boolean> {
  const peers = options.peers ? (JSON.parse(readFileSync(options.peers, "utf8")) as PeerTimes) : {};
  using device = await openerFor(options)();
  const rows: string[][] = [];
  for (const workload of WORKLOADS.filter(({ name }) => options.filter?.test(name) ?? true)) {
    if (process.stderr.isTTY) showProgress(workload.name);
    const time = await measure(device, workload);
    const fastest = Object.entries(peers[workload.name] ?? {})
      .sort(([, a], [, b]) => a - b)
      .at(0);
    const comparison = fastest
      ? [fastest[0], fastest[1].toFixed(1), (fastest[1] / time).toFixed(2)]
      : ["-", "-", "-"];
    rows.push([workload.name, time.toFixed(1), rateOf(workload, time), ...comparison]);
  }
  clearProgress();
  const { backend, name, features } = device.info;
  console.log(`${backend} on ${name}${features.vendorBlas ? `, with ${features.vendorBlas}` : ""}`);
  console.log(formatTable(["workload", "µs", "rate", "fastest peer", "peer µs", "ratio"], rows));
  return rows.length > 0;
}

export const benchCommand = commandOnOneBackend("bench")
  .description("time common operations")
  .option("--peers <file>", "the times of other libraries, from bench/pytorch.py")
  .action(exitingWith(bench));
