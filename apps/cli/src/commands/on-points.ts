// What knn and transport share: their options, and the way they come by a device.
import { softwareFloat64, type Device, type ProfileOption } from "@gpuarray/core";
import { Command, InvalidArgumentError, Option } from "commander";
import { openerFor, type DeviceChoice } from "../backends.js";
import { openBestDevice } from "../best-device.js";
import type { CsvOptions } from "../csv/layout.js";
import { DECIMAL_MARKS } from "../csv/numbers.js";
import { DELIMITERS } from "../csv/records.js";
import type { Points } from "../files/points.js";
import {
  choosePrecision,
  FLOATS,
  naturalDType,
  type Float,
  type Precision,
} from "../files/precision.js";
import { backendOption, deviceOption, parseWhole } from "../options.js";
import { note } from "../terminal.js";

export interface PointOptions extends CsvOptions, Partial<DeviceChoice> {
  readonly dtype?: Float;
  readonly memoryLimit?: number;
  readonly out?: string;
  readonly json?: boolean;
}

const DECIMAL = /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export function parseNotNegative(text: string): number {
  if (DECIMAL.test(text) && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a number that is not negative, such as 0.05 or 1e-4.");
}

export function parseAboveZero(text: string): number {
  if (DECIMAL.test(text) && Number(text) > 0) return parseNotNegative(text);
  throw new InvalidArgumentError("Give a number above 0, such as 0.05 or 1e-4.");
}

function parseBytes(text: string): number {
  const [amount, unit] = /^([\d.]+) ?(?:([KMGT])i?)?B?$/i.exec(text)?.slice(1) ?? [];
  const bytes = Math.floor(Number(amount) * 1024 ** " KMGT".indexOf(unit?.toUpperCase() ?? " "));
  if (bytes > 0) return bytes;
  throw new InvalidArgumentError("Give a size, such as 512M or 2G.");
}

const FILES_HELP = `
Each file has a point in each row. It is .npy, CSV, or .npz: name a member as in arrays.npz:train.
Without --backend, the best device here is used.`;

export const withPointOptions = (command: Command): Command =>
  command
    .option("--json", "print the result as JSON")
    .optionsGroup("Device:")
    .addOption(backendOption())
    .addOption(deviceOption())
    .addOption(
      new Option("--dtype <dtype>", "compute in this, even if it rounds the input").choices(FLOATS),
    )
    .option("--memory-limit <size>", "the most device memory to use, such as 512M", parseBytes)
    .optionsGroup("Reading both files:")
    .option("--columns <list>", "only these, by name or from 1, such as x,y or 2-5")
    .option("--skip <lines>", "ignore the first lines of CSV", parseWhole)
    .addOption(new Option("--delimiter <name>", "CSV's separator").choices(Object.keys(DELIMITERS)))
    .addOption(new Option("--decimal <mark>", "CSV's decimal mark").choices(DECIMAL_MARKS))
    .addHelpText("after", FILES_HELP);

export interface Workplace extends Disposable {
  readonly device: Device;
  readonly precision: Precision;
  /** The fields that every JSON report starts with. */
  readonly report: { backend: string; device: string; dtype: Float };
}

/** Opens the device for two files, and says on stderr what runs where. */
export async function openWorkplace(
  files: readonly Points[],
  options: PointOptions,
  profile?: ProfileOption,
): Promise<Workplace> {
  const { backend, memoryLimit } = options;
  const isWide = (options.dtype ?? naturalDType(files)) === "float64";
  const settings = {
    device: options.device,
    memoryLimit,
    profile,
    ...(isWide && { float64: softwareFloat64 }),
  };
  const device = await (backend === undefined
    ? openBestDevice(settings)
    : openerFor({ backend })(settings));
  const precision = await choosePrecision(device, files, options.dtype);
  const report = { backend: device.info.backend, device: device.info.name, dtype: precision.dtype };
  const sizes = files.map(({ count, width }) => `${count} × ${width}`).join(" and ");
  const isSlow = precision.dtype === "float64" && device.info.features.softwareFloat64;
  const remark = isSlow ? ", in software. --dtype float32 is much faster" : "";
  note(`${report.backend} on ${report.device}: ${sizes} in ${report.dtype}${remark}`);
  return { device, precision, report, [Symbol.dispose]: () => device.dispose() };
}
