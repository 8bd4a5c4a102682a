// Which tile suits a pass on a device.
import type { ComplexDType, Device, DType } from "@gpuarray/core";
import { partBytes, spectralOf } from "../dtypes.js";
import { factorize, floorToPowerOfTwo, primesOf, withSpans } from "../integers.js";
import { FILL } from "../kernels/layouts.js";
import type { Room, Stage, Tile } from "../kernels/tile.js";

/** The usual limit on a butterfly, the limit for a prime one, and the bytes that a tile usually may hold. */
const UNROLLED = { radix: 16, prime: 31, tileBytes: 2 ** 16 };

/** A CPU gains nothing from long straight code, and a JavaScript engine will not optimise it. */
const COMPACT = { radix: 4, prime: 13, tileBytes: 2 ** 13 };

const [USUAL_THREADS, MOST_THREADS] = [128, 512];

/** Memory moves whole sectors, and is fastest if a group takes a longer run of them. */
const [SECTOR_BYTES, RUN_BYTES] = [32, 128];

/** Fewer threads than this along a line would load and store it in scraps. */
const FEWEST_LANES = 8;

/** Shared memory serves this many neighbouring bytes at once. */
const BANK_BYTES = 128;

/** A larger tile takes its parts through shared memory in turn, so that more groups run at once. */
const MOST_WHOLE_BYTES = 2 ** 13;

/** How the lines of a pass lie in memory. */
export interface Placement {
  /** How many have their inputs side by side. With 1, it is a line's own elements that do. */
  readonly abreast: number;
  readonly isInPlace: boolean;
}

/** How a pass meets memory. */
export interface Access extends Placement {
  readonly storesAcross: boolean;
  /** If each output may need any of the results: how many outputs a line has. */
  readonly gathered?: number;
  readonly rounds: 1 | 2;
}

/** Where too few threads would go along a line in memory, an extra stage only moves the elements. */
function roundsFor(length: number, radices: readonly number[], access: Access): Stage[][] {
  const { abreast, storesAcross, gathered } = access;
  const loadsAcross = abreast > 1;
  const rounds = [[...radices], radices.toReversed()].slice(0, access.rounds);
  const [first, last] = [rounds[0], rounds[rounds.length - 1]];
  const isScattered = (radix: number): boolean => radix > 1 && length / radix < FEWEST_LANES;
  if (!storesAcross && !gathered && isScattered(last[last.length - 1])) last.push(1);
  if (!loadsAcross && isScattered(first[0])) first.unshift(1);
  return rounds.map((own) =>
    withSpans(own).map(({ radix, span }, s) => {
      const isAcross = own === last && s > 0 && s === own.length - 1 ? storesAcross : loadsAcross;
      return { radix, span, step: length / radix, isAcross };
    }),
  );
}

/** The tiles for transforms of one dtype on one device. */
export class Tiling {
  /** What the transforms are computed in. */
  readonly dtype: ComplexDType;
  readonly #style: typeof UNROLLED;
  readonly #partBytes: number;
  readonly #sharedBytes: number;
  readonly #mostThreads: number;

  constructor({ profile, limits, features }: Device["info"], dtype: DType) {
    this.dtype = spectralOf(dtype);
    const isSlowToCompile = features.softwareFloat64 && this.dtype === "complex128";
    this.#style = profile.longestUnroll >= UNROLLED.radix && !isSlowToCompile ? UNROLLED : COMPACT;
    this.#partBytes = partBytes(dtype);
    this.#sharedBytes = limits.maxSharedBytes;
    this.#mostThreads = Math.min(MOST_THREADS, limits.maxGroupSize);
  }

  /** Whether each prime factor of a length is small enough for its butterfly to be written out. */
  isSmooth(length: number): boolean {
    return primesOf(length).every((prime) => prime <= this.#style.prime);
  }

  /** The longest lines that one pass transforms. */
  longestAlone(placement: Placement, gathers: boolean): number {
    return Math.floor(this.#greatestSize(gathers) / this.#linesIn(SECTOR_BYTES, placement));
  }

  /** The longest lines in a transform of several passes. */
  get longestOfSeveral(): number {
    return Math.floor(this.#usualSize / this.#elementsIn(SECTOR_BYTES));
  }

  tileFor(length: number, access: Access): Tile {
    const { abreast, storesAcross, gathered } = access;
    const fewestLines = Math.min(
      this.#linesIn(SECTOR_BYTES, access),
      Math.floor(this.#greatestSize(gathered !== undefined) / length),
    );
    const radix = this.#style.radix * (fewestLines * length > this.#usualSize ? 2 : 1);
    const radices = factorize(length, radix);
    // A thread holds this many elements, or as many as whole butterflies come to.
    const held = Math.max(radix, ...radices);
    const fewestHeld = Math.min(...radices.map((own) => held - (held % own)));

    const usual = Math.floor((USUAL_THREADS * fewestHeld) / length);
    const wanted = Math.max(usual, this.#linesIn(RUN_BYTES, access));
    const fitting = Math.min(wanted, Math.floor(this.#usualSize / length));
    const lines = Math.max(abreast > 1 ? floorToPowerOfTwo(fitting) : fitting, fewestLines);

    const threads = Math.ceil((lines * length) / fewestHeld);
    // To gather a part at a time takes many registers.
    const mostWhole = Math.min(
      gathered ? Infinity : this.#elementsIn(MOST_WHOLE_BYTES),
      FILL * this.#room(true).cells,
    );
    return {
      length,
      lines,
      threads: Math.ceil(threads / Math.ceil(threads / this.#mostThreads)),
      radices,
      rounds: roundsFor(length, radices, access),
      gathering: gathered ? { step: gathered, isAcross: storesAcross } : undefined,
      room: this.#room(lines * length <= mostWhole),
    };
  }

  #elementsIn(bytes: number): number {
    return bytes / (2 * this.#partBytes);
  }

  /**
   * How many of the lines that lie side by side make a run of `bytes`. To store part of a sector costs
   * a load, unless the pass has just made it. So runs that end in the middle of one are twice as long.
   */
  #linesIn(bytes: number, { abreast, isInPlace }: Placement): number {
    const isRagged = !isInPlace && abreast % this.#elementsIn(SECTOR_BYTES) !== 0;
    return Math.min(abreast, this.#elementsIn(bytes) * (isRagged ? 2 : 1));
  }

  #room(isComplex: boolean): Room {
    // Each part has an array of its own, which is rounded up to 16 bytes.
    const bytes = this.#sharedBytes / (isComplex ? 2 : 1) - 16;
    const [cells, banks] = [bytes, BANK_BYTES].map((own) => Math.floor(own / this.#partBytes));
    return { isComplex, cells, banks };
  }

  /** The elements of a tile that leaves registers for another group to work while this one loads. */
  get #usualSize(): number {
    return Math.min(this.#elementsIn(this.#style.tileBytes), this.#greatestSize(true));
  }

  /**
   * Twice that is slower, but still better than a second pass. It may go through shared memory a
   * half at a time, unless its results are gathered.
   */
  #greatestSize(gathers: boolean): number {
    const { radix, tileBytes } = this.#style;
    const inRegisters = 2 * Math.min(this.#elementsIn(tileBytes), radix * this.#mostThreads);
    return Math.min(inRegisters, (gathers ? 1 : 2) * Math.floor(FILL * this.#room(false).cells));
  }
}
