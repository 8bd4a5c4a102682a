/** Rows as aligned columns, under a ruled header. */
export function formatTable(
  header: readonly string[],
  rows: readonly (readonly string[])[],
): string {
  const widths = header.map((title, i) =>
    Math.max(title.length, ...rows.map((row) => row[i].length)),
  );
  return [header, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) =>
      row
        .map((cell, i) => cell.padEnd(widths[i]))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

export const formatDuration = (milliseconds: number): string =>
  milliseconds < 1000
    ? `${milliseconds.toPrecision(3)} ms`
    : `${(milliseconds / 1000).toPrecision(3)} s`;

/** Says what is going on, on stderr: in place on a terminal, and a line at a time elsewhere. */
export function showProgress(message: string): void {
  if (process.stderr.isTTY)
    process.stderr.write(`\r\x1b[K${message.slice(0, (process.stderr.columns || 80) - 1)}`);
  else if (message) process.stderr.write(`${message}\n`);
}

export const clearProgress = (): void => showProgress("");

/** A line on stderr that stays. */
export function note(message: string): void {
  clearProgress();
  process.stderr.write(`${message}\n`);
}

/** Shows progress on work that turns out long: often on a terminal, and seldom in a log. */
export function progressMeter(): (message: string) => void {
  const interval = process.stderr.isTTY ? 200 : 2000;
  let last = performance.now();
  return (message) => {
    if (performance.now() - last < interval) return;
    showProgress(message);
    last = performance.now();
  };
}

export const formatShare = (share: number): string => `${Math.floor(100 * share)}%`;

export const plural = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A command's `--json` output. `version` is raised when a field changes its meaning or goes away. */
export function printReport(report: object): void {
  clearProgress();
  console.log(JSON.stringify({ version: 1, ...report }));
}
