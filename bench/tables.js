import { formatNumber, formatRate, remarksOn } from "../apps/cli/src/bench/report.ts";
import { formatTable } from "../apps/cli/src/terminal.ts";
import { labelOf, ROSTER } from "./roster.js";
import { formatRatio, standingsOf } from "./standings.js";

const HEADER = ["workload", "µs", "rate", "fastest peer", "its µs", "ratio", "target", "remarks"];

export const PLAIN = { heading: (text) => text, table: formatTable, stress: (text) => text };

export const MARKDOWN = {
  heading: (text) => `### ${text}`,
  table: (header, rows) =>
    [header, header.map(() => "---"), ...rows]
      .map((cells) => `| ${cells.join(" | ")} |`)
      .join("\n"),
  stress: (text) => `**${text}**`,
};

function describeVerdict({ target, rival, ratio, isMet }, peer, style) {
  const verdict = isMet ? "met" : style.stress("MISSED");
  if (!rival) return `${target.ratio} ${isMet === undefined ? "unjudged" : verdict}`;
  if (rival.runner === peer?.runner) return `${target.ratio} ${verdict}`;
  const other = target.workload?.split(" ")[0] ?? labelOf(rival.runner);
  return `${target.ratio} of ${other} ${verdict} (${formatRatio(ratio)})`;
}

const cellsOf = ({ row, peer, ratio, verdicts }, { rows }, style) => [
  row.name,
  ...(row.error ? ["", ""] : [formatNumber(row.microseconds), formatRate(row)]),
  ...(peer ? [labelOf(peer.runner), formatNumber(peer.microseconds)] : ["", ""]),
  ratio ? formatRatio(ratio) : "",
  verdicts.map((verdict) => describeVerdict(verdict, peer, style)).join("; "),
  remarksOn(row, rows),
];

function sectionOf({ report, entries }, style) {
  const verdicts = entries.flatMap((entry) => entry.verdicts);
  const judged = verdicts.filter(({ isMet }) => isMet !== undefined);
  const score = `: ${judged.filter(({ isMet }) => isMet).length} of ${judged.length} targets met`;
  const rows = entries.map((entry) => cellsOf(entry, report, style));
  const isUsed = (_, column) => column === 0 || rows.some((cells) => cells[column]);
  return [
    style.heading(`${report.runner} on ${report.device.name}${judged.length ? score : ""}`),
    style.table(
      HEADER.filter(isUsed),
      rows.map((cells) => cells.filter(isUsed)),
    ),
  ];
}

/** A peer that failed flatters us, so it is never left unsaid. */
function troublesOf({ runner, device, rows }) {
  const failed = rows.filter(({ error }) => error);
  if (!device) return failed.slice(0, 1).map(({ error }) => `- ${runner} did not start: ${error}`);
  if (ROSTER[runner].isOurs) return [];
  return failed.map(({ name, error }) => `- ${runner} failed ${name}: ${error}`);
}

export function describeMethod({ date, reports: [{ shrink, batchMilliseconds }] }) {
  const shrunk = shrink > 1 ? `, with sizes shrunk by ${shrink}` : "";
  return `Measured on ${date.slice(0, 10)}, in batches of ${batchMilliseconds} ms${shrunk}.`;
}

function describeVersions({ reports }) {
  const pairs = reports.flatMap(({ versions = {} }) => Object.entries(versions));
  const known = pairs.filter(([, version]) => version).map((pair) => pair.join(" "));
  return `Versions: ${[...new Set(known)].join(", ")}.`;
}

export const formatResults = (results, style) =>
  [
    `${describeMethod(results)} ${describeVersions(results)}`,
    ...standingsOf(results).flatMap((standing) => sectionOf(standing, style)),
    results.reports.flatMap(troublesOf).join("\n"),
  ]
    .join("\n\n")
    .trimEnd();
