// The tally engine: folds integers into the slots of a table, in any order, by 32-bit atomics.
// Atomics on one address wait for each other, so entries meet first in a thread, then in its group.
import { isGpuArray, type GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import type { Input, Template, Traced } from "../api/launch.js";
import { unravel } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { accessAlong, isWide, WAVE, type Access } from "../layout/access.js";
import { ceilDiv, floorToPowerOfTwo, range, sizeOf, type Shape } from "../layout/shape.js";
import { collapse, inMemoryOrder, pickAxes } from "../layout/strides.js";
import { apartFrom } from "./map.js";
import { runWidth, spread, withLayout } from "./operands.js";
import { footprint } from "./reduce.js";
import { GroupTable, type Operator, type TableArgs, type TableSpec } from "./tally-table.js";

/** An integer for a slot of the table, in row-major order. One past its end drops it. */
type Entry = readonly [slot: Value, words: readonly Value[]];

/** Gives the entry for one element of each input. A thread takes the first step only once. */
export type Enter<Extras> = (extras: Traced<Extras>) => (values: Value[]) => Entry;

export interface Tally<Extras> {
  readonly operator: Operator;
  readonly enter: Enter<Extras>;
  /** They broadcast to `shape`, and may overlap the table. */
  readonly inputs: readonly Input[];
  readonly shape: Shape;
  /** Arrays among them must not overlap the table. */
  readonly extras: Extras;
}

interface Args extends TableArgs {
  readonly input: readonly Input[];
  readonly extras: unknown;
  /** The inputs' shape, with the last axis counted in whole runs. */
  readonly lengths: readonly number[];
  readonly size: number;
  readonly runs: number;
  readonly runsPerGroup: number;
}

interface Spec extends TableSpec {
  readonly enter: Enter<unknown>;
  readonly width: number;
  readonly access: readonly Access[];
  /** How many runs a thread loads before it enters any. */
  readonly batch: number;
}

const tallyTemplate: Template<Args, Spec> = {
  name: "tally",
  body(k, args, spec) {
    const { input, lengths, size, runs, runsPerGroup } = args;
    const { width, access, batch } = spec;
    const table = new GroupTable(k, args, spec);
    const entryOf = spec.enter(args.extras);
    const enter = (values: Value[]): void => table.enter(...entryOf(values));

    const last = lengths.length - 1;
    const first = k.group.mul(runsPerGroup);
    const stop = first.add(runsPerGroup).min(runs);
    k.loop({ start: first.add(k.thread), stop, step: k.groupSize * batch }, (start) => {
      const own = range(batch).map((i) => start.add(i * k.groupSize));
      const loaded = own.map((run) => {
        const at = unravel(run.min(stop.sub(1)), lengths);
        const place = at.with(last, at[last].mul(width));
        return input.map((x, i) => x.loadRun(x.locate(place), width, last, access[i]));
      });
      for (const [i, run] of own.entries()) {
        k.when(i === 0 || run.lt(stop), () => {
          for (const lane of range(width)) enter(loaded[i].map((values) => values[lane]));
        });
      }
    });
    k.when(width > 1 && last === 0 && k.group.eq(0), () => {
      const tail = { start: runs.mul(width).add(k.thread), stop: size, step: k.groupSize };
      k.loop(tail, (i) => enter(input.map((x) => x.at(i))));
    });
    table.flush();
  },
};

/** Sizes, slots and counts of entries must all be below this. */
export const TALLY_LIMIT = 2 ** 31;

const SHARED_BYTES = 2 ** 15;

/** A core may have room for only one such table, so its group must be large to keep memory busy. */
const GROUPS_IN_ONE = 4;

/** With fewer copies, threads that all have one slot would wait too long for each other. */
const ENOUGH_COPIES = 16;

/** A group takes this many entries for each cell that it must clear and flush, if it can. */
const ENTRIES_PER_CELL = 4;

function tableFor({ info }: Planner, slots: number, words: number): Omit<TableSpec, "operator"> {
  const cellsOf = (wordsEach: number): number =>
    floorToPowerOfTwo(Math.min(SHARED_BYTES, info.limits.maxSharedBytes) / (4 * wordsEach));
  const cells = cellsOf(words);
  // Half the room lets a second group share the core.
  if (slots * ENOUGH_COPIES <= cells / 2) return { cells: cells / 2, isCache: false, holds: false };
  const isCache = slots > cells;
  return { cells: isCache ? cellsOf(words + 1) : cells, isCache, holds: true };
}

/**
 * Folds entries into what a table holds. The table is one array of int32 or uint32, or for wider
 * sums, one of uint32 for each word.
 */
export function tallyInto<Extras>(
  planner: Planner,
  { operator, enter, inputs: given, shape, extras }: Tally<Extras>,
  words: readonly GpuArray[],
): void {
  const { profile, info } = planner;
  const { fillingGroups, shortestChain, vectorWidth } = profile;
  const wanted = profile.groupSize * (profile.groupSize < WAVE ? 1 : GROUPS_IN_ONE);
  const groupSize = Math.min(wanted, floorToPowerOfTwo(info.limits.maxGroupSize));
  const [size, slots] = [sizeOf(shape), words[0].size];
  if (size === 0) return;

  const inputs = given.map((x) => apartFrom(planner, x, words));
  const spreads = inputs.map((x) => spread(planner, x, shape));
  const sizes = spreads.map((layout, i) => (isGpuArray(inputs[i]) ? footprint(layout) : -1));
  const order = inMemoryOrder(spreads[sizes.indexOf(Math.max(...sizes))], range(shape.length));
  const layouts = collapse(spreads.map((layout) => pickAxes(layout, order)));
  const lengths = layouts[0].shape;
  const last = lengths.length - 1;
  // Where the first input repeats, neighbours have neighbouring slots, and suit neighbouring threads.
  const fits = (width: number): boolean =>
    isWide(accessAlong(layouts[0], last, width)) && (last === 0 || lengths[last] % width === 0);
  const width = [Math.min(runWidth(planner, inputs), 2 * vectorWidth), vectorWidth].find(fits) ?? 1;
  const batch = Math.min(ceilDiv(2 * vectorWidth, width), vectorWidth, profile.longestUnroll);

  const runs = Math.floor(size / width);
  const steps = Math.max(ceilDiv(runs, profile.groupSize * fillingGroups), shortestChain);
  const runsPerGroup = ceilDiv(steps, batch) * batch * groupSize;
  const table = tableFor(planner, slots, words.length);
  const worthwhile = Math.min(table.cells, Math.min(runsPerGroup * width, size) / ENTRIES_PER_CELL);
  const copies = floorToPowerOfTwo(Math.max(1, Math.min(worthwhile / slots, WAVE, groupSize)));

  planner.launch(tallyTemplate, {
    args: {
      input: inputs.map((x, i) => withLayout(planner, x, layouts[i])),
      table: collapse(words).map((layout, i) => withLayout(planner, words[i], layout)),
      extras,
      lengths: lengths.with(last, Math.floor(lengths[last] / width)),
      size,
      runs,
      runsPerGroup,
      slots,
      copies,
    },
    spec: {
      operator,
      enter: enter as Enter<unknown>,
      width,
      access: layouts.map((layout) => accessAlong(layout, last, width)),
      batch,
      ...table,
    },
    groupSize,
    groups: Math.max(1, ceilDiv(runs, runsPerGroup)),
  });
}
