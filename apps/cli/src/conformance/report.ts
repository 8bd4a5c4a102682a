import type { CaseResult } from "@gpuarray/core/conformance";
import { formatDuration } from "../terminal.js";

/** A result, and for a failure the command that runs its case alone. */
export interface Outcome extends CaseResult {
  readonly repeat?: string;
}

/** A fault in a backend tends to fail every check of a case in the same way. */
const MOST_MESSAGES = 3;

const quoted = (word: string): string =>
  /^[\w@./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** Words as a line for a POSIX shell. */
export const commandLine = (words: readonly string[]): string => words.map(quoted).join(" ");

export function formatOutcome({ name, status, messages, milliseconds, repeat }: Outcome): string {
  if (status === "passed") return `passed ${name} in ${formatDuration(milliseconds)}`;
  if (status === "skipped") return `skipped ${name}: ${messages.join(", ")}`;
  const hidden = messages.length - MOST_MESSAGES;
  return [
    `FAILED ${name}`,
    ...messages.slice(0, MOST_MESSAGES),
    ...(hidden > 0 ? [`and ${hidden} more, which --json lists`] : []),
    `repeat with: ${repeat}`,
  ]
    .join("\n")
    .replaceAll("\n", "\n  ");
}

export function countStatuses(outcomes: readonly Outcome[]): Record<CaseResult["status"], number> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of outcomes) counts[status]++;
  return counts;
}
