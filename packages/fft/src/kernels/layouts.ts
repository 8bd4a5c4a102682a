// Where a stage leaves its results in shared memory, so that threads seldom wait for the same bank.
import { range } from "../integers.js";
import type { Sharing, Stage, Tile } from "./tile.js";

/** The share of shared memory that the elements may fill. The rest is left for padding. */
export const FILL = 7 / 8;

/** Output q of butterfly b of a line lies at `q * outputPitch + line * linePitch + b`. */
export interface Layout {
  readonly outputPitch: number;
  readonly linePitch: number;
  /** How many of each line's butterflies there is room for at a time. */
  readonly butterflies: number;
  readonly cells: number;
}

type Cell = readonly [output: number, line: number, butterfly: number];

/** The line and task of each thread in the first few batches that access the banks together. */
function firstTasks({ lines, room }: Tile, { step, isAcross }: Sharing): number[][] {
  return range(Math.min(4 * room.banks, lines * step)).map((task) =>
    isAcross ? [task % lines, Math.floor(task / lines)] : [Math.floor(task / step), task % step],
  );
}

function conflicts(cells: readonly Cell[], layout: Layout, banks: number): number {
  const hits = new Uint8Array(banks);
  let total = 0;
  for (let first = 0; first < cells.length; first += banks) {
    hits.fill(0);
    let most = 0;
    for (const [q, line, b] of cells.slice(first, first + banks))
      most = Math.max(most, ++hits[(q * layout.outputPitch + line * layout.linePitch + b) % banks]);
    total += most - 1;
  }
  return total;
}

/** The first of the layouts that fit with the fewest conflicts, for what is written and then read. */
function bestOf(layouts: readonly Layout[], tile: Tile, writer: Stage, reader: Sharing): Layout {
  const { cells, banks } = tile.room;
  const { radix, span } = writer;
  const written = firstTasks(tile, writer).map(([line, b]): Cell => [0, line, b]);
  const read = firstTasks(tile, reader).map(([line, task]): Cell => {
    const block = Math.floor(task / span);
    return [block % radix, line, Math.floor(block / radix) * span + (task % span)];
  });
  let [best, fewest] = [layouts[0], Infinity];
  for (const layout of layouts) {
    if (fewest === 0 || layout.cells > cells) continue;
    const count = conflicts(written, layout, banks) + conflicts(read, layout, banks);
    if (count < fewest) [best, fewest] = [layout, count];
  }
  return best;
}

/** For an exchange between stages. A tile that is too large goes a few of the reader's inputs at a time. */
export function layoutBetween(tile: Tile, writer: Stage, reader: Stage): Layout {
  const { lines, room } = tile;
  const fitting = Math.floor((FILL * room.cells) / (lines * reader.step));
  const inputs = Math.ceil(reader.radix / Math.ceil(reader.radix / fitting));
  const butterflies = (inputs * reader.step) / writer.radix;
  const layouts = range(room.banks ** 2).map((pads) => {
    const linePitch = butterflies + Math.floor(pads / room.banks);
    const outputPitch = lines * linePitch + (pads % room.banks);
    return { outputPitch, linePitch, butterflies, cells: writer.radix * outputPitch };
  });
  return bestOf(layouts, tile, writer, reader);
}

/** For the results of the last stage, such that each line's lie in order. */
export function layoutInOrder(tile: Tile, last: Stage, reader: Sharing): Layout {
  const layouts = range(tile.room.banks).map((pad) => {
    const linePitch = tile.length + pad;
    return {
      outputPitch: last.step,
      linePitch,
      butterflies: last.step,
      cells: tile.lines * linePitch,
    };
  });
  return bestOf(layouts, tile, last, reader);
}
