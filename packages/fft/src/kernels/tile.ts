// How a group's threads share the butterflies of a few lines, and where they leave their results.
import { range } from "../integers.js";

/** How threads share a tile. */
export interface Sharing {
  /** The tasks in each line, and so the gap between the elements of one. */
  readonly step: number;
  /** Whether neighbouring threads take neighbouring lines, rather than neighbours along one line. */
  readonly isAcross: boolean;
}

/** One sweep of Stockham's method, with a butterfly for a task. A radix of 1 only moves elements. */
export interface Stage extends Sharing {
  readonly radix: number;
  /** The length of the transforms that the earlier stages have finished. */
  readonly span: number;
}

/** The lines that one group transforms. */
export interface Tile {
  readonly length: number;
  readonly lines: number;
  readonly threads: number;
  /** The factors of the length. */
  readonly radices: readonly number[];
  /** The stages of one transform, or of two, of which the second starts as the first ends. */
  readonly rounds: readonly (readonly Stage[])[];
  /** If the results go to shared memory, so that any thread can read any: how they are then stored. */
  readonly gathering?: Sharing;
  /** With 1, shared memory has no room for both parts, so they go through it in turn. */
  readonly planes: 1 | 2;
  /** The most elements that a plane may have, and how many fit side by side in its banks. */
  readonly room: number;
  readonly banks: number;
}

/** Output q of butterfly b of a line lies at `q * output + line * line + b` in a plane. */
export interface Pitches {
  readonly output: number;
  readonly line: number;
}

type Cell = readonly [output: number, line: number, butterfly: number];

/** The line and butterfly of each thread in the first few batches that access the banks together. */
function firstTasks({ lines, banks }: Tile, { step, isAcross }: Sharing): number[][] {
  return range(Math.min(4 * banks, lines * step)).map((task) =>
    isAcross ? [task % lines, Math.floor(task / lines)] : [Math.floor(task / step), task % step],
  );
}

function conflicts(cells: readonly Cell[], pitches: Pitches, banks: number): number {
  const hits = new Uint8Array(banks);
  let total = 0;
  for (let first = 0; first < cells.length; first += banks) {
    hits.fill(0);
    let most = 0;
    for (const [q, line, b] of cells.slice(first, first + banks))
      most = Math.max(most, ++hits[(q * pitches.output + line * pitches.line + b) % banks]);
    total += most - 1;
  }
  return total;
}

/** The padding with the fewest bank conflicts, for what one stage writes and the next reads. */
export function pitchesBetween(tile: Tile, writer: Stage, reader: Sharing): Pitches {
  const { lines, room, banks } = tile;
  const { radix, span, step } = writer;
  const written = firstTasks(tile, writer).map(([line, b]): Cell => [0, line, b]);
  const read = firstTasks(tile, reader).map(([line, i]): Cell => {
    const block = Math.floor(i / span);
    return [block % radix, line, Math.floor(block / radix) * span + (i % span)];
  });
  let [best, fewest] = [{ output: lines * step, line: step }, Infinity];
  for (let pads = 0; pads < banks ** 2 && fewest > 0; pads++) {
    const line = step + Math.floor(pads / banks);
    const pitches = { output: lines * line + (pads % banks), line };
    if (radix * pitches.output > room) continue;
    const count = conflicts(written, pitches, banks) + conflicts(read, pitches, banks);
    if (count < fewest) [best, fewest] = [pitches, count];
  }
  return best;
}
