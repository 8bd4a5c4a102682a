import { roundUp, type Batch } from "./batch.js";
import type { Buffer, Buffers } from "./buffers.js";
import { BUFFER, MAP_READ_MODE } from "./flags.js";
import type { Watchdog } from "./watchdog.js";

/** Dawn reuses 4 MiB of upload memory, and pins fresh memory for whatever does not fit there. */
const WRITE_BYTES = 1 << 20;

/** Pinning memory costs more than a read, so staging buffers come in powers of two and are kept. */
const [SMALLEST_STAGING, LARGEST_STAGING] = [256, 16 << 20];
const SPARE_BYTES = 256 << 20;

/** WebGPU moves whole words, and Dawn crashes on shared memory. */
function inWords(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  if (bytes.length % 4 === 0 && bytes.buffer instanceof ArrayBuffer)
    return bytes as Uint8Array<ArrayBuffer>;
  const words = new Uint8Array(roundUp(bytes.length, 4));
  words.set(bytes);
  return words;
}

/** Moves bytes between the host and buffers, piece by piece and in order with the batch. */
export class Transfers {
  /** By size. */
  readonly #spare = new Map<number, Buffer[]>();
  #spareBytes = 0;

  constructor(
    private readonly watchdog: Watchdog,
    private readonly buffers: Buffers,
    private readonly batch: Batch,
  ) {}

  write(buffer: Buffer, bytes: Uint8Array): void {
    this.watchdog.throwIfFailed();
    for (let at = 0; at < bytes.length; at += WRITE_BYTES) {
      if (at > 0) this.buffers.reclaim();
      this.batch.write(buffer, at, inWords(bytes.subarray(at, at + WRITE_BYTES)));
    }
  }

  async read(source: Buffer, byteOffset: number, byteLength: number): Promise<ArrayBuffer> {
    this.watchdog.throwIfFailed();
    const bytes = new Uint8Array(byteLength);
    const pieces: Promise<void>[] = [];
    for (let at = 0; at < byteLength;) {
      const end = at + LARGEST_STAGING - ((byteOffset + at) % 4);
      pieces.push(this.#readPiece(source, byteOffset + at, bytes.subarray(at, end)));
      at = end;
    }
    for (const outcome of await Promise.allSettled(pieces))
      if (outcome.status === "rejected") throw outcome.reason;
    return bytes.buffer;
  }

  async #readPiece(source: Buffer, byteOffset: number, target: Uint8Array): Promise<void> {
    const skipped = byteOffset % 4;
    const length = roundUp(skipped + target.length, 4);
    const staging = this.#takeStaging(length);
    const { handle } = staging;
    const uses = [source, staging];
    this.batch.finishWith(uses, (encoder) =>
      encoder.copyBufferToBuffer(source.handle, byteOffset - skipped, handle, 0, length),
    );
    try {
      const mapping = this.watchdog.watch(() => handle.mapAsync(MAP_READ_MODE, 0, length), uses);
      await this.watchdog.confirm(mapping, uses);
      target.set(new Uint8Array(handle.getMappedRange(0, length), skipped, target.length));
      handle.unmap();
      this.#keepStaging(staging);
    } catch (error) {
      this.buffers.destroy(staging);
      throw error;
    }
  }

  #takeStaging(length: number): Buffer {
    const size = Math.max(SMALLEST_STAGING, 2 ** Math.ceil(Math.log2(length)));
    const spare = this.#spare.get(size)?.pop();
    if (!spare) return this.buffers.create(size, BUFFER.MAP_READ | BUFFER.COPY_DST);
    this.#spareBytes -= size;
    return spare;
  }

  /** One of each size is kept even past the limit, so that large reads cannot crowd out small ones. */
  #keepStaging(staging: Buffer): void {
    const { size } = staging;
    const spare = this.#spare.get(size) ?? [];
    if (spare.length > 0 && this.#spareBytes >= SPARE_BYTES) return this.buffers.destroy(staging);
    spare.push(staging);
    this.#spare.set(size, spare);
    this.#spareBytes += size;
  }
}
