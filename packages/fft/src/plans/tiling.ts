// Which tile suits a pass on a device.
import type { GpuArray } from "@gpuarray/core";
import { partBytes } from "../dtypes.js";
import { factorize, floorToPowerOfTwo, primesOf, withSpans } from "../integers.js";
import type { Stage, Tile } from "../kernels/tile.js";

/** The usual limit on a butterfly, the limit for a prime one, and the bytes that a tile may hold. */
const UNROLLED = { radix: 16, prime: 31, tileBytes: 2 ** 16 };

/** A CPU gains nothing from long straight code, and a JavaScript engine will not optimise it. */
const COMPACT = { radix: 4, prime: 13, tileBytes: 2 ** 13 };

const [USUAL_THREADS, MOST_THREADS] = [128, 512];

/** Memory moves whole sectors, and is fastest if a group takes a longer run of them. */
const [SECTOR_BYTES, RUN_BYTES] = [32, 256];

/** Fewer threads than this along a line would load and store it in scraps. */
const FEWEST_LANES = 8;

/** Shared memory serves this many neighbouring bytes at once. */
const BANK_BYTES = 128;

/** The share of a plane that the elements may fill. The rest is left for padding. */
const FILL = 7 / 8;

/** How a pass meets memory. */
export interface Access {
  /** Whether it is neighbouring lines that lie side by side, rather than a line's own elements. */
  readonly loadsAcross: boolean;
  readonly storesAcross: boolean;
  /** Whether the results must all be in shared memory at once. */
  readonly gathers: boolean;
  readonly rounds: 1 | 2;
}

/** Where too few threads would go along a line in memory, an extra stage only moves the elements. */
function roundsFor(length: number, radices: readonly number[], access: Access): Stage[][] {
  const { loadsAcross, storesAcross, gathers } = access;
  const rounds = [[...radices], radices.toReversed()].slice(0, access.rounds);
  const [first, last] = [rounds[0], rounds[rounds.length - 1]];
  const isScattered = (radix: number): boolean => radix > 1 && length / radix < FEWEST_LANES;
  if (!storesAcross && !gathers && isScattered(last[last.length - 1])) last.push(1);
  if (!loadsAcross && isScattered(first[0])) first.unshift(1);
  return rounds.map((own) =>
    withSpans(own).map(({ radix, span }, s) => {
      const isAcross = own === last && s > 0 && s === own.length - 1 ? storesAcross : loadsAcross;
      return { radix, span, step: length / radix, isAcross };
    }),
  );
}

/** The tiles for transforms of arrays like one, on its device. */
export class Tiling {
  readonly #style: typeof UNROLLED;
  readonly #partBytes: number;
  readonly #sharedBytes: number;
  readonly #mostThreads: number;

  constructor({ device, dtype }: GpuArray) {
    const { profile, limits } = device.info;
    this.#style = profile.longestUnroll >= UNROLLED.radix ? UNROLLED : COMPACT;
    this.#partBytes = partBytes(dtype);
    this.#sharedBytes = limits.maxSharedBytes;
    this.#mostThreads = Math.min(MOST_THREADS, limits.maxGroupSize);
  }

  /** Whether each prime factor of a length is small enough for its butterfly to be written out. */
  isSmooth(length: number): boolean {
    return primesOf(length).every((prime) => prime <= this.#style.prime);
  }

  /** The longest lines of which a tile holds a sector's worth, or else all that lie `abreast`. */
  longestLine(abreast: number, gathers: boolean): number {
    return Math.floor(this.#capacity(gathers) / Math.min(abreast, this.#elementsIn(SECTOR_BYTES)));
  }

  tileFor(length: number, access: Access): Tile {
    const { loadsAcross, storesAcross, gathers } = access;
    const radices = factorize(length, this.#style.radix);
    // A thread holds this many elements, or as many as whole butterflies come to.
    const held = Math.max(this.#style.radix, ...radices);
    const fewestHeld = Math.min(...radices.map((radix) => held - (held % radix)));

    const usual = Math.floor((USUAL_THREADS * fewestHeld) / length);
    const wanted = Math.max(usual, loadsAcross ? this.#elementsIn(RUN_BYTES) : 1);
    const fitting = Math.max(1, Math.min(wanted, Math.floor(this.#capacity(gathers) / length)));
    const lines = loadsAcross ? floorToPowerOfTwo(fitting) : fitting;

    const threads = Math.ceil((lines * length) / fewestHeld);
    const planes = gathers || lines * length <= FILL * this.#room(2) ? 2 : 1;
    const step = Math.max(length / radices[0], storesAcross ? 1 : Math.min(length, FEWEST_LANES));
    return {
      length,
      lines,
      threads: Math.ceil(threads / Math.ceil(threads / this.#mostThreads)),
      radices,
      rounds: roundsFor(length, radices, access),
      gathering: gathers ? { step, isAcross: storesAcross } : undefined,
      planes,
      room: this.#room(planes),
      banks: BANK_BYTES / this.#partBytes,
    };
  }

  #elementsIn(bytes: number): number {
    return bytes / (2 * this.#partBytes);
  }

  /** The length of the longest planes that fit, given that each is rounded up to 16 bytes. */
  #room(planes: number): number {
    return Math.floor((this.#sharedBytes / planes - 16) / this.#partBytes);
  }

  /** The most elements in a tile. They must fit in registers, and pass through shared memory. */
  #capacity(gathers: boolean): number {
    const { radix, tileBytes } = this.#style;
    const inRegisters = Math.min(this.#elementsIn(tileBytes), 2 * radix * this.#mostThreads);
    return Math.min(inRegisters, Math.floor(FILL * this.#room(gathers ? 2 : 1)));
  }
}
