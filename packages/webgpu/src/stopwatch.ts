import type { Batch } from "./batch.js";
import type { Buffer, Buffers } from "./buffers.js";
import { BUFFER } from "./flags.js";
import { firstFailure, type Resource } from "./watchdog.js";

/** The launches that the query set holds. When it is full, it is read and used again. */
const LAUNCHES = 512;
/** A launch has two timestamps, each a uint64 of nanoseconds. */
const LAUNCH_BYTES = 16;

/** Times launches on the device. Timestamps mark the ends of a pass, so each launch gets its own. */
export class Stopwatch {
  readonly #querySet: GPUQuerySet;
  readonly #resolved: Buffer;
  readonly #rounds: Promise<number[]>[] = [];
  /** For each launch of this round, the resources that it uses. */
  #launches: (readonly Resource[])[] = [];

  constructor(
    device: GPUDevice,
    private readonly buffers: Buffers,
    private readonly batch: Batch,
    private readonly read: (buffer: Buffer, byteLength: number) => Promise<ArrayBuffer>,
  ) {
    this.#resolved = buffers.create(
      LAUNCHES * LAUNCH_BYTES,
      BUFFER.QUERY_RESOLVE | BUFFER.COPY_SRC,
    );
    this.#querySet = device.createQuerySet({ type: "timestamp", count: 2 * LAUNCHES });
  }

  /** Where the next launch, which uses these resources, is to write its timestamps. */
  next(uses: readonly Resource[]): GPUComputePassTimestampWrites {
    if (this.#launches.length === LAUNCHES) this.#finishRound();
    const index = 2 * this.#launches.length;
    this.#launches.push(uses);
    return {
      querySet: this.#querySet,
      beginningOfPassWriteIndex: index,
      endOfPassWriteIndex: index + 1,
    };
  }

  /** The milliseconds of each launch. */
  async stop(): Promise<number[]> {
    try {
      if (this.#launches.length > 0) this.#finishRound();
    } finally {
      this.#querySet.destroy();
      this.buffers.destroy(this.#resolved);
    }
    return (await Promise.all(this.#rounds)).flat();
  }

  #finishRound(): void {
    const launches = this.#launches;
    this.#launches = [];
    this.batch.finishWith([this.#resolved], (encoder) =>
      encoder.resolveQuerySet(this.#querySet, 0, 2 * launches.length, this.#resolved.handle, 0),
    );
    const round = this.read(this.#resolved, launches.length * LAUNCH_BYTES).then((bytes) => {
      const stamps = new BigUint64Array(bytes);
      return Promise.all(
        launches.map(async (uses, i) => {
          // A void launch leaves an earlier round's timestamps, and a device may reset its clock.
          if (await firstFailure(uses)) return 0;
          return Math.max(0, Number(stamps[2 * i + 1] - stamps[2 * i]) / 1e6);
        }),
      );
    });
    // `stop` reports a failure, and may come much later.
    round.catch(() => undefined);
    this.#rounds.push(round);
  }
}
