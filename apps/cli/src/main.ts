#!/usr/bin/env node
import { GpuArrayError } from "@gpuarray/core";
import { Command } from "commander";
import { accuracyCommand } from "./commands/accuracy.js";
import { benchCommand } from "./commands/bench.js";
import { conformanceCommand } from "./commands/conformance.js";
import { demoCommand } from "./commands/demo.js";
import { devicesCommand } from "./commands/devices.js";
import { clearProgress } from "./terminal.js";

const program = new Command("gpuarray")
  .description("NumPy-style arrays on any GPU")
  .addCommand(demoCommand)
  .addCommand(devicesCommand)
  .addCommand(conformanceCommand)
  .addCommand(accuracyCommand)
  .addCommand(benchCommand);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof GpuArrayError)) throw error;
  clearProgress();
  program.error(`error: ${error.message}`);
}
