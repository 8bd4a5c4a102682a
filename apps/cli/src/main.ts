#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { accuracyCommand } from "./commands/accuracy.js";
import { benchCommand } from "./commands/bench.js";
import { conformanceCommand } from "./commands/conformance.js";
import { demoCommand } from "./commands/demo.js";
import { devicesCommand } from "./commands/devices.js";
import { knnCommand } from "./commands/knn.js";
import { transportCommand } from "./commands/transport.js";
import { tuneCommand } from "./commands/tune.js";
import { describeError } from "./errors.js";
import { note } from "./terminal.js";

const program = new Command("gpuarray")
  .description("NumPy-style arrays on any GPU")
  .version(manifest.version)
  .addCommand(demoCommand)
  .addCommand(devicesCommand)
  .addCommand(knnCommand)
  .addCommand(transportCommand)
  .addCommand(conformanceCommand)
  .addCommand(accuracyCommand)
  .addCommand(benchCommand)
  .addCommand(tuneCommand);

process.stdout.on("error", (error) => {
  note(`error: cannot write the output: ${describeError(error)}`);
  process.exit(1);
});
// With nobody left to read progress, the work can still succeed.
process.stderr.on("error", () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  if (process.env.GPUARRAY_DEBUG) console.error(error);
  note(`error: ${describeError(error)}`);
  process.exitCode = 1;
}
