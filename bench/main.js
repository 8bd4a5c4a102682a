import { Command, InvalidArgumentError, Option } from "commander";
import { selectWorkloads } from "../apps/cli/src/bench/catalogue.ts";
import { withBenchOptions } from "../apps/cli/src/commands/bench-setup.ts";
import { parseFilter } from "../apps/cli/src/filter.ts";
import { parsePositive } from "../apps/cli/src/options.ts";
import { chartOf } from "./chart.js";
import { holdContest } from "./contest.js";
import { load } from "./results.js";
import { defaultRunners, ROSTER } from "./roster.js";
import { formatResults, MARKDOWN, PLAIN } from "./tables.js";

function parseRunners(text) {
  const runners = [...new Set(text.split(","))];
  if (runners.every((runner) => Object.hasOwn(ROSTER, runner))) return runners;
  throw new InvalidArgumentError(`Choose from ${Object.keys(ROSTER).join(", ")}.`);
}

const announce = (news) => console.error(`${(performance.now() / 1000).toFixed(1)} s: ${news}`);

/** A peer's wrong answer is printed, but is no failure of ours. */
const hasFailed = ({ runner, device, rows }) =>
  (ROSTER[runner].isOurs || !device) &&
  rows.some(({ error, unsupported }) => error && !unsupported);

async function run(out, options) {
  const workloads = selectWorkloads(options);
  const runners = options.runners ?? defaultRunners(options);
  const on = options.suite === "cores" ? "cpu" : options.on;
  await holdContest(workloads, { ...options, on, runners, out }, announce);
  const results = load(out);
  console.log(formatResults(results, PLAIN));
  if (results.reports.some(hasFailed)) process.exitCode = 1;
}

const program = new Command("compare").description("gpuarray beside other libraries");

withBenchOptions(program.command("run <folder>"))
  .description("time them on one device, and keep the results in the folder")
  .option("--filter <text>", "only names that contain it, or match it as a regexp", parseFilter)
  .option("--runners <list>", `some of ${Object.keys(ROSTER).join(",")}`, parseRunners)
  .addOption(new Option("--on <kind>", "the kind of device").choices(["gpu", "cpu"]).default("gpu"))
  .option("--limit <seconds>", "kill a runner that spends longer on a workload", parsePositive, 60)
  .action(run);

program
  .command("print <folder>")
  .description("print the tables of saved results")
  .option("--markdown", "as Markdown")
  .option("--compact", "one table for all the backends")
  .action((folder, { markdown, compact }) =>
    console.log(formatResults(load(folder), markdown ? MARKDOWN : PLAIN, { compact })),
  );

program
  .command("chart <folder>")
  .description("print a chart of saved results, as SVG")
  .action((folder) => console.log(chartOf(load(folder))));

// Exiting, unlike dying of the signal, kills the runners too.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

await program.parseAsync().catch((error) => program.error(`error: ${error.message}`));
