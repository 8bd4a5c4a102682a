import { DeviceError, type GpuArrayError } from "@gpuarray/core";

export type Verdict<E = GpuArrayError> = Promise<E | undefined>;

/** A program or buffer. WebGPU hands one out at once, and says only later if it failed to make it. */
export interface Resource<E = GpuArrayError> {
  /** Dropped once it is known to be good. Until then, its failure must harm no other work. */
  verdict: Verdict<E> | undefined;
}

export async function firstFailure(uses: readonly Resource[]): Verdict {
  for (const { verdict } of uses) {
    const error = verdict && (await verdict);
    if (error) return error;
  }
  return undefined;
}

const deviceError = (message: string): GpuArrayError =>
  new DeviceError(`WebGPU failed: ${message}`);

/** A promise holds its callbacks for good, and a caller's GPUDevice may outlive many of ours. */
const watchdogsByDevice = new WeakMap<GPUDevice, Set<Watchdog>>();

function watchdogsOf(device: GPUDevice): Set<Watchdog> {
  const known = watchdogsByDevice.get(device);
  if (known) return known;
  const watchdogs = new Set<Watchdog>();
  watchdogsByDevice.set(device, watchdogs);
  void device.lost.then(({ message }) => {
    watchdogsByDevice.delete(device);
    for (const watchdog of watchdogs) watchdog.fail(deviceError(`the device was lost. ${message}`));
  });
  return watchdogs;
}

/**
 * WebGPU reports errors late, and an invalid command silently drops all those submitted with it. So
 * an unforeseen error fails the device for good, and no read resolves before earlier work is cleared.
 * Error scopes cover our own calls alone: others who use the GPUDevice keep their errors.
 */
export class Watchdog {
  readonly lost: Promise<GpuArrayError>;
  readonly #peers: Set<Watchdog>;
  #failure: GpuArrayError | undefined;
  #announce: (error: GpuArrayError) => void = () => undefined;
  /** Verdicts are taken in order, so that the cause is reported and not its consequences. */
  #verdicts = Promise.resolve();

  constructor(private readonly device: GPUDevice) {
    this.lost = new Promise((resolve) => (this.#announce = resolve));
    this.#peers = watchdogsOf(device).add(this);
  }

  fail(error: GpuArrayError): GpuArrayError {
    this.#failure ??= error;
    this.#announce(this.#failure);
    return this.#failure;
  }

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure;
  }

  /** Makes a resource, which may be invalid or fail in the way of `filter`. `blame` words that. */
  make<T, E>(
    filter: GPUErrorFilter,
    work: () => T,
    blame: (message: string) => E,
  ): [T, Verdict<E>] {
    const examined = (): [T, Verdict<E>] => this.#examine("validation", work, blame);
    const [[result, first], second] = this.#examine(filter, examined, blame);
    return [result, first.then((error) => error ?? second)];
  }

  /** Runs `work`, and fails the device if it is at fault, unless a resource that it uses failed. */
  watch<T>(work: () => T, uses: readonly Resource[] = []): T {
    const [result, verdict] = this.#examine("validation", work, async (message) =>
      (await firstFailure(uses)) ? undefined : deviceError(message),
    );
    this.require(verdict);
    return result;
  }

  /** Fails the device if the verdict is bad. */
  require(verdict: Verdict): void {
    this.#verdicts = this.#verdicts.then(async () => {
      const error = await verdict;
      if (error) this.fail(error);
    });
  }

  /** Leaves a bad verdict with the resource, and the device usable. */
  tolerate<E>(resource: Resource<E>, verdict: Verdict<E>): void {
    resource.verdict = verdict.then((error) => error ?? (resource.verdict = undefined));
  }

  /** Waits for `done`, and rejects if it does or if any earlier work was at fault. */
  async confirm(done: Promise<unknown>, uses: readonly Resource[] = []): Promise<void> {
    const [outcome] = await Promise.allSettled([done, this.#verdicts]);
    const error = await firstFailure(uses);
    this.throwIfFailed();
    if (error) throw error;
    if (outcome.status === "rejected") throw this.fail(deviceError("the device was lost."));
  }

  close(): void {
    this.#peers.delete(this);
  }

  #examine<T, E>(
    filter: GPUErrorFilter,
    work: () => T,
    blame: (message: string) => E | Verdict<E>,
  ): [T, Verdict<E>] {
    let result: T;
    let scope: Promise<GPUError | null>;
    this.device.pushErrorScope(filter);
    try {
      result = work();
    } finally {
      scope = this.device.popErrorScope();
    }
    return [
      result,
      scope.then((error) => (error ? blame(error.message) : undefined), this.#onLoss),
    ];
  }

  readonly #onLoss = (cause: unknown): undefined =>
    void this.fail(deviceError(`the device was lost. ${String(cause)}`));
}
