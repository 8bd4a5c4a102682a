// What devices and demo share: they visit every backend, or those that are named.
import type { Device } from "@gpuarray/core";
import { Command } from "commander";
import { BACKEND_NAMES, openerFor, tryToOpen } from "../backends.js";

export interface SurveyOptions {
  readonly backend?: readonly string[];
  readonly json?: boolean;
}

export interface Missing {
  readonly backend: string;
  /** The cause, and the fix. */
  readonly reason: string;
}

export const surveyCommand = (name: string): Command =>
  new Command(name)
    .option(
      "--backend <names...>",
      `only these: ${BACKEND_NAMES.join(", ")}, or paths or package names`,
    )
    .option("--json", "print the result as JSON");

/** Each backend's default device in turn. One that was named must be there; others go in `missing`. */
export async function* eachAvailable(
  wanted: readonly string[] | undefined,
  missing: Missing[],
): AsyncGenerator<[backend: string, device: Device]> {
  for (const backend of wanted ?? BACKEND_NAMES) {
    const opened = await (wanted ? openerFor({ backend })() : tryToOpen(backend));
    if (opened instanceof Error) {
      missing.push({ backend, reason: opened.message });
      continue;
    }
    using device = opened;
    yield [backend, device];
  }
}
