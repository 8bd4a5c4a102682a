import { measureAccuracy, type Accuracy, type AccuracyOptions } from "@gpuarray/core/conformance";
import { openerFor, type DeviceChoice } from "../backends.js";
import { UsageError } from "../errors.js";
import { commandOnOneBackend, exitingWith, parsePositive, parseWhole } from "../options.js";
import { clearProgress, formatTable, showProgress } from "../terminal.js";

const isTooLarge = ({ ulps, allowedUlps }: Accuracy): boolean => ulps > allowedUlps;

/** Prints the worst error of each maths function, and says whether all are within their bounds. */
async function accuracy(options: DeviceChoice & AccuracyOptions): Promise<boolean> {
  using device = await openerFor(options)();
  const results: Accuracy[] = [];
  for await (const result of measureAccuracy(device, options)) {
    if (process.stderr.isTTY) showProgress(`${result.name} in ${result.dtype}`);
    results.push(result);
  }
  clearProgress();
  if (results.length === 0)
    throw new UsageError("no function matches --filter. Give part of a name, such as exp.");

  const dtypes = [...new Set(results.map(({ dtype }) => dtype))];
  const rows = [...new Set(results.map(({ name }) => name))].map((name) => [
    name,
    ...dtypes.map((dtype) => {
      const result = results.find((entry) => entry.name === name && entry.dtype === dtype);
      return result ? `${result.ulps.toFixed(1)}${isTooLarge(result) ? " FAILED" : ""}` : "";
    }),
  ]);
  console.log(`Worst errors in ULP, for ${options.backend} on ${device.info.name}\n`);
  console.log(formatTable(["function", ...dtypes], rows));
  return !results.some(isTooLarge);
}

export const accuracyCommand = commandOnOneBackend("accuracy")
  .description("measure the worst error of each maths function")
  .option("--seed <n>", "the seed of the random arguments", parseWhole, 1)
  .option("--samples <n>", "how many to try on each real function", parsePositive, 10_000)
  .action(exitingWith(accuracy));
