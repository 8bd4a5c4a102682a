#!/usr/bin/env node
import { GpuArrayError } from "@gpuarray/core";
import { Command, InvalidArgumentError, Option } from "commander";
import { BACKEND_NAMES } from "./backends.js";
import { accuracy } from "./commands/accuracy.js";
import { bench } from "./commands/bench.js";
import { conformance } from "./commands/conformance.js";
import { demo } from "./commands/demo.js";
import { devices } from "./commands/devices.js";
import { clearProgress } from "./terminal.js";

function parseWhole(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

function parseShard(text: string): { index: number; count: number } {
  const [part, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  if (part >= 1 && part <= count) return { index: part - 1, count };
  throw new InvalidArgumentError("Give a part and the number of parts, such as 1/4.");
}

function parsePattern(text: string): RegExp {
  try {
    return new RegExp(text);
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}

/** Each command says whether it succeeded. */
const exitingWith =
  <Options>(command: (options: Options) => Promise<boolean>) =>
  async (options: Options): Promise<void> => {
    if (!(await command(options))) process.exitCode = 1;
  };

const program = new Command("gpuarray").description("NumPy-style arrays on any GPU");

const commandOnOneBackend = (name: string): Command =>
  program
    .command(name)
    .addOption(
      new Option("--backend <name>", "the backend to run on")
        .choices(BACKEND_NAMES)
        .makeOptionMandatory(),
    )
    .option("--no-cublas", "on cuda, use gpuarray's own matrix kernels")
    .option("--filter <regexp>", "only those whose names match", parsePattern);

program
  .command("demo")
  .description("solve three problems on every backend, and check the answers")
  .addOption(
    new Option("--backend <names...>", "only these, which must be available").choices(
      BACKEND_NAMES,
    ),
  )
  .action(exitingWith(demo));

program
  .command("devices")
  .description("list the devices, and how to get the missing backends")
  .action(exitingWith(devices));

commandOnOneBackend("conformance")
  .description("run the conformance suite")
  .addOption(
    new Option("--tier <tier>", "how much of it").choices(["quick", "full"]).default("quick"),
  )
  .option("--seed <n>", "the seed of the random inputs", parseWhole, 1)
  .option("--shard <i/n>", "only the i-th of n equal parts", parseShard)
  .option("--verbose", "also list the cases that pass")
  .action(exitingWith(conformance));

commandOnOneBackend("accuracy")
  .description("measure the worst error of each maths function")
  .option("--seed <n>", "the seed of the random arguments", parseWhole, 1)
  .option("--samples <n>", "how many to try on each real function", parseWhole)
  .action(exitingWith(accuracy));

commandOnOneBackend("bench")
  .description("time common operations")
  .option("--peers <file>", "the times of other libraries, from bench/pytorch.py")
  .action(exitingWith(bench));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof GpuArrayError)) throw error;
  clearProgress();
  program.error(`error: ${error.message}`);
}
