import type { Device, DeviceOptions, DeviceSummary } from "@gpuarray/core";
import {
  checkDeviceOptions,
  chooseDevice,
  createDevice,
  listOrNone,
  type ProfileFinder,
} from "@gpuarray/core/backend";
import { checkInteger } from "@gpuarray/core/library";
import { WasmBackend } from "./backend.js";
import { Crew } from "./crew.js";
import { describe } from "./description.js";
import type { Spawn } from "./protocol.js";

/** The options of `openDevice`. */
export interface WasmOptions extends DeviceOptions {
  /**
   * How many workers share each launch: by default one for each core, up to 32. A page that is not
   * cross-origin isolated gets one, whatever this says. Under one profile, results do not depend on it.
   */
  readonly threads?: number;
}

/** What differs between Node and browsers. */
export interface Host {
  readonly spawn: Spawn;
  readonly cores: number;
  readonly canShareMemory: boolean;
  readonly findSaved?: ProfileFinder;
}

/** Each worker has a heap of its own, and compiles every kernel that it runs. */
const MOST_BY_DEFAULT = 32;
const MOST_THREADS = 256;

function threadsOn(
  { cores, canShareMemory }: Host,
  wanted: unknown = Math.min(cores, MOST_BY_DEFAULT),
): number {
  const threads = Math.min(checkInteger("openDevice", "threads", wanted, 1), MOST_THREADS);
  return canShareMemory ? threads : 1;
}

export const list = (host: Host): Promise<DeviceSummary[]> =>
  listOrNone(() => (typeof WebAssembly === "object" ? [describe(threadsOn(host))] : []));

export async function open(host: Host, options?: WasmOptions): Promise<Device> {
  const { device, threads: wanted } = checkDeviceOptions(options, "threads");
  const threads = threadsOn(host, wanted);
  chooseDevice([describe(threads)], device);
  const crew = new Crew(host.spawn);
  return createDevice(
    new WasmBackend(crew, threads, await crew.start(threads)),
    options,
    host.findSaved,
  );
}
