import { DeviceError, type GpuArrayError } from "@gpuarray/core";

/**
 * WebGPU reports errors late, and an invalid command silently drops all those submitted with it. So
 * the first error fails the device for good, and no read resolves before earlier work is cleared.
 */
export class Watchdog {
  readonly lost: Promise<GpuArrayError>;
  #failure: GpuArrayError | undefined;
  #announce: (error: GpuArrayError) => void = () => undefined;
  /** Verdicts are taken in order, so that the cause is reported and not its consequences. */
  #verdicts = Promise.resolve();

  constructor(private readonly device: GPUDevice) {
    this.lost = new Promise((resolve) => (this.#announce = resolve));
  }

  fail(error: GpuArrayError): GpuArrayError {
    this.#failure ??= error;
    this.#announce(this.#failure);
    return this.#failure;
  }

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure;
  }

  /** Runs `work`, and fails the device if WebGPU later finds fault with it. */
  watch<T>(work: () => T, filter: GPUErrorFilter = "validation", blame = toDeviceError): T {
    this.device.pushErrorScope(filter);
    try {
      return work();
    } finally {
      const verdict = this.device.popErrorScope().then(
        (error) => error && blame(error.message),
        (error: unknown) => toDeviceError(String(error)),
      );
      this.#verdicts = Promise.all([verdict, this.#verdicts]).then(
        ([error]) => void (error && this.fail(error)),
      );
    }
  }

  /** Waits for `done`, and rejects if it does or if any earlier work was at fault. */
  async confirm(done: Promise<unknown>): Promise<void> {
    const [outcome] = await Promise.allSettled([done, this.#verdicts]);
    this.throwIfFailed();
    if (outcome.status === "rejected") throw this.fail(toDeviceError("the device was lost."));
  }
}

export const toDeviceError = (message: string): GpuArrayError =>
  new DeviceError(`WebGPU failed: ${message}`);
