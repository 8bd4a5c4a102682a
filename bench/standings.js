// Ratios are the other's time over ours, so above 1 is a win.
import { rateOf } from "../apps/cli/src/bench/report.ts";
import { ROSTER } from "./roster.js";

/** The fastest of some runners' rows for a workload, if any has a time. */
const fastest = (reports, runners, name) =>
  reports
    .filter(({ runner }) => runners.includes(runner))
    .flatMap(({ runner, rows }) => rows.map((row) => ({ ...row, runner })))
    .filter((row) => row.name === name && row.microseconds)
    .toSorted((a, b) => a.microseconds - b.microseconds)
    .at(0);

/** A target has no verdict if nobody that it names has a time, unless ours failed. */
function judge(target, row, reports) {
  const rival = fastest(reports, target.against, target.workload ?? row.name);
  if (row.error) return { target, isMet: false };
  if (!rival) return { target };
  const ratio = rateOf(row) / rateOf(rival);
  const fits = target.mostExtraBytes === undefined || row.extraBytes < target.mostExtraBytes;
  return { target, rival, ratio, isMet: ratio >= target.ratio && fits };
}

/** A limit has no verdict if the other workload that it names has no time, unless ours failed. */
function judgeLimit(limit, row, { rows }) {
  const { launches, microseconds = 0, workload, timesForEachLaunch } = limit;
  const other = workload ? rows.find(({ name }) => name === workload)?.microseconds : 0;
  const times = timesForEachLaunch ? timesForEachLaunch * row.launches : (limit.times ?? 1);
  const most = launches ?? microseconds + times * other;
  if (row.error) return { limit, most, isMet: false };
  if (Number.isNaN(most)) return { limit, most };
  return { limit, most, isMet: (launches ? row.launches : row.microseconds) <= most };
}

/** For each of our runners, each of its rows beside the fastest peer and its targets. */
export function standingsOf({ on, runners, workloads, reports }) {
  const peers = runners.filter((runner) => !ROSTER[runner].isOurs);
  const verdictsOn = (row, report) => {
    const { targets = [], limits = [] } = workloads.find(({ name }) => name === row.name);
    return [
      ...targets
        .filter((target) => target.runner === report.runner && (target.on ?? "gpu") === on)
        .map((target) => judge(target, row, reports)),
      ...limits
        .filter((limit) => limit.runners.includes(report.runner) && on === "gpu")
        .map((limit) => judgeLimit(limit, row, report)),
    ];
  };
  return reports
    .filter(({ runner, device }) => ROSTER[runner].isOurs && device)
    .map((report) => ({
      report,
      entries: report.rows.map((row) => {
        const peer = fastest(reports, peers, row.name);
        return {
          row,
          peer,
          ratio: peer && row.microseconds && peer.microseconds / row.microseconds,
          verdicts: verdictsOn(row, report),
        };
      }),
    }));
}

/** Cut short, never rounded up, so that a near miss does not read as a hit. */
export function formatRatio(ratio) {
  const decimals = ratio < 10 ? 2 : ratio < 100 ? 1 : 0;
  return (Math.floor(ratio * 10 ** decimals) / 10 ** decimals).toFixed(decimals);
}
