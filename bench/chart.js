// One panel for each backend, with a bar from 1 to each workload's ratio, on a logarithmic scale.
import { labelOf } from "./roster.js";
import { formatRatio, standingsOf } from "./standings.js";
import { describeMethod } from "./tables.js";

const [NAMES_WIDTH, PEER_WIDTH, PANEL_WIDTH, MARGIN] = [280, 115, 220, 16];
const [TOP, ROW_HEIGHT, BAR_HEIGHT] = [104, 19, 12];
/** Bars stop at this factor either way, though their labels do not. */
const REACH = 8;
const OCTAVE_WIDTH = 23;
const TICKS = { "⅛": 1 / 8, "¼": 1 / 4, "½": 1 / 2, 1: 1, 2: 2, 4: 4, 8: 8 };

// It has a background of its own, since a page's theme need not be the system's.
const STYLE = `
  text { font: 12px system-ui, "DejaVu Sans", sans-serif; fill: #1f2328 }
  .page { fill: #fff } .band { fill: #f3f5f7 } .grid { fill: #d8dee4 } .mark { fill: #1f2328 }
  .win { fill: #2a78d6 } .loss { fill: #e0681f } .quiet { fill: #59636e; font-size: 11px }
  .title { font-weight: 600; font-size: 14px }
  @media (prefers-color-scheme: dark) {
    text, .mark { fill: #e6edf3 } .quiet { fill: #9aa4af }
    .page { fill: #0d1117 } .band { fill: #171c24 } .grid { fill: #30363d }
    .win { fill: #4493f8 } .loss { fill: #f0883e }
  }`;

const escape = (words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const round = (length) => Number(length.toFixed(1));

const text = (x, y, words, style = "", anchor = "start") =>
  `<text x="${round(x)}" y="${y}" class="${style}" text-anchor="${anchor}">${escape(words)}</text>`;

const box = (x, y, width, height, style) =>
  `<rect x="${round(x)}" y="${y}" width="${round(width)}" height="${height}" class="${style}"/>`;

const offsetOf = (ratio) => OCTAVE_WIDTH * Math.log2(Math.min(REACH, Math.max(1 / REACH, ratio)));
const topOf = (row) => TOP + row * ROW_HEIGHT;
const baselineOf = (row) => topOf(row) + 14;

function bar({ row, peer, ratio, verdicts }, centre, line) {
  if (row.error) {
    return text(
      centre - 5,
      baselineOf(line),
      row.unsupported ? "unsupported" : "failed",
      "quiet",
      "end",
    );
  }
  const offset = offsetOf(ratio);
  const aims = verdicts
    .filter(({ rival }) => rival?.runner === peer.runner)
    .map(({ target }) => offsetOf(target.ratio));
  const y = topOf(line) + (ROW_HEIGHT - BAR_HEIGHT) / 2;
  const isWin = ratio >= 1;
  const label = isWin ? Math.max(offset, ...aims) + 5 : Math.min(offset, ...aims) - 5;
  return [
    box(centre + Math.min(0, offset), y, Math.abs(offset), BAR_HEIGHT, isWin ? "win" : "loss"),
    aims.map((aim) => box(centre + aim - 1, y - 2, 2, BAR_HEIGHT + 4, "mark")),
    text(centre + label, baselineOf(line), formatRatio(ratio), "", isWin ? "start" : "end"),
  ];
}

function panel({ report, entries }, centre, names) {
  const height = names.length * ROW_HEIGHT;
  return [
    text(centre, TOP - 24, report.runner, "title", "middle"),
    Object.entries(TICKS).map(([label, ratio]) => [
      box(centre + offsetOf(ratio) - 0.5, TOP, 1, height, ratio === 1 ? "quiet" : "grid"),
      text(centre + offsetOf(ratio), TOP - 6, label, "quiet", "middle"),
    ]),
    entries
      .filter(({ peer }) => peer)
      .map((entry) => bar(entry, centre, names.indexOf(entry.row.name))),
  ];
}

/** The SVG of some results. A runner that took only some of the workloads is left to the tables. */
export function chartOf(results) {
  const all = standingsOf(results);
  const longest = Math.max(...all.map(({ entries }) => entries.length));
  const standings = all.filter(({ entries }) => entries.length === longest);
  const lines = standings[0]?.entries.filter(({ peer }) => peer) ?? [];
  if (lines.length === 0) throw new Error("These results have no time of ours beside a peer's.");
  const names = lines.map(({ row }) => row.name);
  const left = MARGIN + NAMES_WIDTH + PEER_WIDTH;
  const width = left + Math.max(2, standings.length) * PANEL_WIDTH + MARGIN;
  const height = topOf(lines.length) + 36;
  const title = `gpuarray beside the fastest peer, on ${standings[0].report.device.name}`;
  const key =
    "The peer's time over ours: a blue bar is a win, an orange one a loss, and a tick a target.";
  const parts = [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" role="img">`,
    `<title>${escape(title)}</title><style>${STYLE}</style>`,
    box(0, 0, width, height, "page"),
    text(MARGIN, 28, title, "title"),
    text(MARGIN, 48, key),
    text(MARGIN + NAMES_WIDTH, TOP - 6, "fastest peer", "quiet"),
    lines.map(({ row, peer }, line) => [
      line % 2 ? [] : box(0, topOf(line), width, ROW_HEIGHT, "band"),
      text(MARGIN, baselineOf(line), row.name),
      text(MARGIN + NAMES_WIDTH, baselineOf(line), labelOf(peer.runner), "quiet"),
    ]),
    standings.map((standing, i) => panel(standing, left + (i + 0.5) * PANEL_WIDTH, names)),
    text(MARGIN, height - 13, describeMethod(results), "quiet"),
    "</svg>",
  ];
  return parts.flat(Infinity).join("\n");
}
