// How failures reach the user: as one line each.
import { GpuArrayError } from "@gpuarray/core";
import { getSystemErrorMap } from "node:util";

/** The command cannot go on with these files or options. The message says why, and what to do. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** An error in one line. The system's own are given in its words, without codes and calls. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno = 0 } = error as NodeJS.ErrnoException;
  const isExplained = error instanceof UsageError || error instanceof GpuArrayError;
  const message = isExplained
    ? error.message
    : (getSystemErrorMap().get(errno)?.[1] ?? String(error));
  return message.split("\n")[0];
}

/** Runs `work` on a file, and puts `subject` before any error in place of a library call's name. */
export async function concerning<T>(subject: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    const reason = describeError(cause);
    const told = cause instanceof GpuArrayError ? reason.replace(/^\w+: /, "") : reason;
    throw new UsageError(`${subject}: ${told}`, { cause });
  }
}
