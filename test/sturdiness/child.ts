import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const PATIENCE_MILLISECONDS = 200_000;

/**
 * Runs one of the programs in a process of its own, and gives the JSON that it prints. It must exit
 * by itself, and without an error. It may log its progress to descriptor 3.
 */
export async function runProgram(name, ...args) {
  const file = fileURLToPath(new URL(`programs/${name}.js`, import.meta.url));
  const child = spawn(process.execPath, ["--expose-gc", file, ...args], {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    timeout: PATIENCE_MILLISECONDS,
    killSignal: "SIGKILL",
  });
  const [[code, signal], output, errors, progress] = await Promise.all([
    once(child, "close"),
    ...child.stdio.slice(1).map(text),
  ]);
  if (code === 0) return JSON.parse(output);
  const last = progress.trimEnd().split("\n").at(-1);
  throw new Error(`${name} ended with ${signal ?? code}${last && ` in ${last}`}\n${errors}`);
}
