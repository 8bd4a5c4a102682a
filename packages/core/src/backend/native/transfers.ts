import { floorToPowerOfTwo } from "../../layout/shape.js";
import type { NativeQueue } from "./queue.js";
import type { Scheduler, Start } from "./scheduler.js";
import { StagingPool, type Piece } from "./staging.js";

/** Transfers go in pieces, so that the device copies one while the host copies another. */
const [SHORTEST_PIECE, LONGEST_PIECE, FEWEST_PIECES] = [512 << 10, 4 << 20, 4];

/** The staging memory that transfers try to get by with. */
const WINDOW_BYTES = 32 << 20;

/** Copying out a piece takes far less. A device that takes longer is busy with something else. */
const PATIENCE_MILLISECONDS = 2;

function pieceLengthFor(bytes: number): number {
  const length = floorToPowerOfTwo(bytes / FEWEST_PIECES);
  return Math.min(LONGEST_PIECE, Math.max(SHORTEST_PIECE, length));
}

/** Copies between ordinary host memory and a device, by way of page-locked memory. */
export class Transfers {
  readonly #stagings: StagingPool;
  /** Whether no piece has come back since a wait for one was given up. */
  #isStalled = false;
  #isFreeingSurplus = false;

  constructor(
    private readonly queue: NativeQueue,
    private readonly scheduler: Scheduler,
  ) {
    this.#stagings = new StagingPool(
      (bytes) => queue.allocateStaging(bytes),
      (staging) => queue.freeStaging(staging),
    );
  }

  write(buffer: number, bytes: Uint8Array): void {
    const { scheduler } = this;
    const length = pieceLengthFor(bytes.length);
    for (let start = 0; start < bytes.length; start += length) {
      // Pieces that the device is done with serve again.
      scheduler.completions.poll();
      this.#awaitRoom();
      const view = bytes.subarray(start, start + length);
      const part = scheduler.backlog.isHolding() ? new Uint8Array(view) : view;
      scheduler.submit(() => {
        const piece = this.#stagings.take(part.length);
        try {
          this.queue.upload(buffer, start, piece.staging, part);
        } finally {
          scheduler.completions.after(() => this.#giveBack(piece), { keepsAlive: false });
        }
      });
    }
  }

  async read(buffer: number, byteOffset: number, byteLength: number): Promise<ArrayBuffer> {
    const { scheduler } = this;
    // Nobody sees it until every byte is written, so zeroing it first would be wasted.
    const result = Buffer.allocUnsafeSlow(byteLength);
    const length = pieceLengthFor(byteLength);
    if (byteLength <= length) return scheduler.wait(this.#download(buffer, byteOffset, result));

    const parts: Promise<unknown>[] = [];
    for (let start = 0; start < byteLength; start += length) {
      if (start % WINDOW_BYTES === 0) {
        const populate = (): void =>
          this.queue.populate(result.subarray(start, start + WINDOW_BYTES));
        // A later window waits until the staging memory of the one before is free again.
        if (start > 0) scheduler.backlog.addWhenIdle(populate);
        else scheduler.submit(populate);
      }
      const part = result.subarray(start, start + length);
      parts.push(scheduler.waitInTurn(this.#download(buffer, byteOffset + start, part)));
    }
    await Promise.all(parts);
    return result.buffer;
  }

  #download(buffer: number, byteOffset: number, into: Uint8Array<ArrayBuffer>): Start<ArrayBuffer> {
    return () => {
      const piece = this.#stagings.take(into.length);
      try {
        this.queue.download(piece.staging, buffer, byteOffset, into.length);
      } catch (error) {
        this.#giveBack(piece);
        throw error;
      }
      return () => {
        this.queue.collect(piece.staging, into);
        this.#giveBack(piece);
        return into.buffer;
      };
    };
  }

  /** Blocks briefly while the window is full, which is cheaper than getting more staging memory. */
  #awaitRoom(): void {
    const deadline = performance.now() + PATIENCE_MILLISECONDS;
    while (!this.#isStalled && this.#stagings.lentBytes >= WINDOW_BYTES) {
      this.#isStalled = performance.now() > deadline;
      this.scheduler.completions.poll();
    }
  }

  #giveBack(piece: Piece): void {
    this.#stagings.giveBack(piece);
    this.#isStalled = false;
    if (!this.#stagings.hasSurplus || this.scheduler.isClosing || this.#isFreeingSurplus) return;
    this.#isFreeingSurplus = true;
    this.scheduler.backlog.addWhenIdle(() => {
      this.#stagings.freeSurplus();
      this.#isFreeingSurplus = false;
    });
  }
}
