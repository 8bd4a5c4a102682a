// The worker's side of a run: named steps, on devices that it can bring to rest.
import { UnavailableError, type Device, type OpenDevice } from "@gpuarray/core";
import { describeUnavailable, OPENERS, type Backend } from "../workers/backends.js";
import { serve } from "../workers/remote.js";

interface Steps<Result> {
  readonly names: readonly string[];
  readonly run: (index: number) => Promise<Result>;
}

export type JobService<Options, Result> = (job: { backend: Backend; options: Options }) => Promise<{
  list: () => readonly string[];
  run: (index: number) => Promise<Result>;
  /** Lets no more work start, and waits for what the devices have already been given. */
  halt: () => Promise<unknown>;
}>;

async function drain(device: Device): Promise<void> {
  const done = device.synchronize();
  device.dispose();
  await done;
}

export function serveJob<Options, Result>(
  plan: (open: OpenDevice, options: Options) => Steps<Result> | Promise<Steps<Result>>,
): void {
  const service: JobService<Options, Result> = async ({ backend, options }) => {
    const devices: Device[] = [];
    let isHalted = false;
    const explain = (error: unknown): never => {
      throw error instanceof UnavailableError
        ? new Error(describeUnavailable(backend, error))
        : error;
    };
    const open: OpenDevice = async (deviceOptions) => {
      const device = await OPENERS[backend](deviceOptions);
      if (isHalted) device.dispose();
      devices.push(device);
      return device;
    };
    const { names, run } = await Promise.resolve(plan(open, options)).catch(explain);
    return {
      list: () => names,
      run: (index) => run(index).catch(explain),
      halt() {
        isHalted = true;
        return Promise.allSettled(devices.map(drain));
      },
    };
  };
  serve(service);
}
