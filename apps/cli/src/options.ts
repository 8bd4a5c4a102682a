// What the commands share on the command line.
import { Command, InvalidArgumentError, Option } from "commander";
import { BACKEND_NAMES, type DeviceChoice } from "./backends.js";
import { parseFilter } from "./filter.js";

export function parseWhole(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number.");
}

export function parsePositive(text: string): number {
  if (/^\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a whole number above 0.");
}

const parseDevice = (text: string): number | string => (/^\d+$/.test(text) ? Number(text) : text);

export function parseShard(text: string): { index: number; count: number } {
  const [part, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  if (part >= 1 && part <= count) return { index: part - 1, count };
  throw new InvalidArgumentError("Give a part and the number of parts, such as 1/4.");
}

/** Each command says whether it succeeded. */
export const exitingWith =
  <Options>(command: (options: Options) => Promise<boolean>) =>
  async (options: Options): Promise<void> => {
    if (!(await command(options))) process.exitCode = 1;
  };

export const backendOption = (): Option =>
  new Option(
    "--backend <name>",
    `${BACKEND_NAMES.join(", ")}, or the path or package name of another backend`,
  );

export const deviceOption = (): Option =>
  new Option("--device <device>", "its index, or part of its name").argParser(parseDevice);

export const commandOnOneBackend = (name: string): Command =>
  new Command(name)
    .usage("--backend <name> [options]")
    .addOption(backendOption().makeOptionMandatory())
    .addOption(deviceOption())
    .option("--no-cublas", "on cuda, use gpuarray's own matrix kernels")
    .option("--software-float64", "on a device without float64, do it in software")
    .option("--filter <text>", "only names that contain it, or match it as a regexp", parseFilter);

/** The arguments that make the same choice again. */
export const argumentsOf = ({
  backend,
  device,
  cublas,
  softwareFloat64,
}: DeviceChoice): string[] => [
  ...["--backend", backend],
  ...(device === undefined ? [] : ["--device", String(device)]),
  ...(cublas === false ? ["--no-cublas"] : []),
  ...(softwareFloat64 ? ["--software-float64"] : []),
];
