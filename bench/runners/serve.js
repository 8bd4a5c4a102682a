// The runner's side of ../runner-process.js.
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { failureOf } from "../../apps/cli/src/bench/run.ts";

const send = (message) => writeSync(3, `${JSON.stringify(message)}\n`);

/** Answers tasks until stdin ends. `isFatal` tells which errors need a new process. */
export async function serve(about, answer, isFatal = () => false) {
  send(about);
  for await (const line of createInterface({ input: process.stdin })) {
    const failed = (error) => ({ ...failureOf(error), fatal: isFatal(error) });
    send(await answer(JSON.parse(line)).catch(failed));
  }
}
