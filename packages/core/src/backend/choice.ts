import { ArgumentError, show, UnavailableError } from "../errors.js";
import type { DeviceSummary } from "./contract.js";

/** The index of the device to open: the one asked for, or else the first GPU, or else the first. */
export function chooseDevice(devices: readonly DeviceSummary[], wanted: unknown): number {
  if (wanted === undefined) {
    const firstGpu = devices.findIndex(({ kind }) => kind === "gpu");
    return Math.max(0, firstGpu);
  }
  if (typeof wanted !== "number" && typeof wanted !== "string") {
    throw new ArgumentError(`openDevice: device is an index or a name, not ${show(wanted)}.`);
  }
  const index = devices.findIndex(({ name }, i) =>
    typeof wanted === "number" ? i === wanted : name.toLowerCase().includes(wanted.toLowerCase()),
  );
  if (index >= 0) return index;
  const choices = devices.map(({ name }, i) => `${i} (${name})`).join(", ");
  throw new UnavailableError(
    `openDevice: no device matches ${show(wanted)}. There are: ${choices}.`,
  );
}

/** A backend's `listDevices`, from a search that throws `UnavailableError` if there is no driver. */
export async function listOrNone(
  find: () => readonly DeviceSummary[] | Promise<readonly DeviceSummary[]>,
): Promise<DeviceSummary[]> {
  try {
    return (await find()).map(({ backend, name, kind }) => ({ backend, name, kind }));
  } catch (error) {
    if (error instanceof UnavailableError) return [];
    throw error;
  }
}
