// A folder of results holds run.json, which says what was asked, and a report for each runner.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPORT_VERSION } from "../apps/cli/src/bench/report.ts";

/** Replaces the file in one step, so that a kill never leaves half of one. */
export function save(folder, name, content) {
  const file = join(folder, `${name}.json`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${file}.part`, `${JSON.stringify({ version: REPORT_VERSION, ...content })}\n`);
  renameSync(`${file}.part`, file);
}

function read(folder, name) {
  const file = join(folder, `${name}.json`);
  if (!existsSync(file)) throw new Error(`${file} is missing. Give a folder that \`run\` wrote.`);
  const content = JSON.parse(readFileSync(file, "utf8"));
  if (content.version === REPORT_VERSION) return content;
  throw new Error(`${file} has version ${content.version}, and this reads ${REPORT_VERSION}.`);
}

export function load(folder) {
  const run = read(folder, "run");
  return { ...run, reports: run.runners.map((runner) => read(folder, runner)) };
}
