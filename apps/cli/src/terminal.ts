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
    process.stderr.write(`\r\x1b[K${message.slice(0, process.stderr.columns - 1)}`);
  else if (message) process.stderr.write(`${message}\n`);
}

export const clearProgress = (): void => showProgress("");
