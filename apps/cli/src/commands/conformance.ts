import { Option } from "commander";
import {
  ConformanceSuite,
  type CaseResult,
  type ConformanceOptions,
} from "@gpuarray/core/conformance";
import { openerFor, type DeviceChoice } from "../backends.js";
import { commandOnOneBackend, exitingWith, parseShard, parseWhole } from "../options.js";
import { clearProgress, formatDuration, showProgress } from "../terminal.js";

/** Runs the conformance suite on one backend, and says whether nothing failed. */
async function conformance(
  options: DeviceChoice & ConformanceOptions & { readonly verbose?: boolean },
): Promise<boolean> {
  const open = openerFor(options);
  using device = await open();
  const suite = new ConformanceSuite(open, options);
  const counts: Record<CaseResult["status"], number> = { passed: 0, failed: 0, skipped: 0 };
  const start = performance.now();

  for (const [i, name] of suite.names.entries()) {
    if (process.stderr.isTTY) showProgress(`${i + 1} of ${suite.names.length}: ${name}`);
    const { status, messages, milliseconds } = await suite.run(name);
    counts[status]++;
    clearProgress();
    if (status === "failed")
      console.log(`FAILED ${name}\n${messages.map((message) => `  ${message}`).join("\n")}`);
    else if (status === "skipped") console.log(`skipped ${name}: ${messages.join(", ")}`);
    else if (options.verbose) console.log(`passed ${name} in ${formatDuration(milliseconds)}`);
  }
  await suite.close();

  const summary = Object.entries(counts).map(([status, count]) => `${count} ${status}`);
  console.log(
    `${options.backend} on ${device.info.name}: ${summary.join(", ")} in ${formatDuration(performance.now() - start)}`,
  );
  return counts.failed === 0 && suite.names.length > 0;
}

export const conformanceCommand = commandOnOneBackend("conformance")
  .description("run the conformance suite")
  .addOption(
    new Option("--tier <tier>", "how much of it").choices(["quick", "full"]).default("quick"),
  )
  .option("--seed <n>", "the seed of the random inputs", parseWhole, 1)
  .option("--shard <i/n>", "only the i-th of n equal parts", parseShard)
  .option("--verbose", "also list the cases that pass")
  .action(exitingWith(conformance));
