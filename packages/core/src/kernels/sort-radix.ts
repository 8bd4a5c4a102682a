// A stable radix sort, a byte at a time from the lowest. Each pass counts the digits in every tile of
// a row, scans the counts, and then moves each tile's records to where its digits start.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import type { Template, Traced } from "../api/launch.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import type { Builder } from "../ir/builder.js";
import { constant } from "../ir/machine.js";
import type { SharedArray } from "../ir/shared.js";
import { asIndex, unravel, type Tensor } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { WAVE } from "../layout/access.js";
import { ceilDiv, floorToPowerOfTwo, range } from "../layout/shape.js";
import { Bins, bitsAt, eachElement, groupOffsets, loadWidth, stretchOf } from "./digit-counts.js";
import { indexDTypeFor } from "./operands.js";
import { scanInto, type Scan } from "./scan.js";
import type { KeyOf } from "./sort-keys.js";
import { paddingFor, Tile, type Pass } from "./sort-tile.js";

const DIGIT_BITS = 8;
const DIGITS = 2 ** DIGIT_BITS;

/** Rows are cut into tiles. One group counts a stretch of `tiles` of them, and another moves each. */
interface Counts {
  /** Of shape `[rows, tiles, DIGITS]`: the counts in a tile and those before it in its stretch. */
  readonly running: GpuArray;
  /** Of shape `[rows, stretches, DIGITS]`: the counts in a stretch, which are then scanned. */
  readonly totals: GpuArray;
  readonly tileSize: number;
  readonly tiles: number;
  readonly shift: number;
}

const eachOwnDigit = (k: Builder, visit: (digit: Value) => void): void =>
  k.loop(DIGITS / k.groupSize, (i) => visit(i.mul(k.groupSize).add(k.thread)));

const countDigits: Template<Counts & { rows: GpuArray }, { keyOf: KeyOf; width: number }> = {
  name: "countDigits",
  fills: true,
  body(k, { rows, running, totals, tileSize, tiles, shift }, { keyOf, width }) {
    const [row, stretch] = unravel(k.group, [totals.length(0), totals.length(1)]);
    const bins = new Bins(k, DIGITS);
    const start = stretch.mul(tiles);
    k.loop({ start, stop: start.add(tiles).min(running.length(1)) }, (tile) => {
      eachElement(k, rows, stretchOf(rows, row, tile, tileSize), width, (code) =>
        bins.add(bitsAt(keyOf(code), shift, DIGIT_BITS)),
      );
      k.barrier();
      eachOwnDigit(k, (digit) => running.set([row, tile, digit], bins.get(digit)));
      k.barrier();
    });
    eachOwnDigit(k, (digit) => totals.set([row, stretch, digit], bins.get(digit)));
  },
};

/**
 * For each digit, the column that a tile's first record with that digit goes to. If the tile is
 * sorted first, that record's slot is taken off.
 */
function startsOf(
  k: Builder,
  { running, totals, tiles }: Traced<Counts>,
  [row, tile]: readonly Value[],
  isSorted: boolean,
): SharedArray {
  const [stretch, within] = unravel(tile, [tiles, tiles]);
  const starts = k.shared(k.group.dtype, DIGITS, "starts");
  const lesser = k.variable(constant(0, totals.dtype), "lesser");
  eachOwnDigit(k, (digit) => {
    const before = (counts: Tensor, at: Value): Value => counts.at(row, at.sub(1).max(0), digit);
    const inStretch = within.gt(0).select(before(running, tile), 0);
    const earlier = stretch.gt(0).select(before(totals, stretch), 0).add(inStretch);
    const inRow = before(totals, totals.length(1));
    const inTile = running.at(row, tile, digit).sub(inStretch);
    const sums = groupOffsets(k, isSorted ? inRow.sub(inTile) : inRow);
    starts.set(digit, lesser.get().add(sums.before).add(earlier));
    lesser.set(lesser.get().add(sums.total));
  });
  return starts;
}

const recordAt = ({ input, output }: Traced<Pass>, row: Value, column: Value): Value[] =>
  output.map(({ dtype }, i) =>
    i < input.length ? input[i].load(input[i].locate([row]).add(column)) : column.astype(dtype),
  );

const storeRecord = ({ output }: Traced<Pass>, row: Value, column: Value, record: Value[]): void =>
  record.forEach((field, i) => output[i].store(output[i].locate([row]).add(column), field));

/** A tile is sorted by half a digit at a time. */
const HALF = 4;

/** A thread's counters for half a digit, and one more that keeps the scan's stride odd. */
const COUNTERS = 17;

/**
 * Sorts a tile by half a digit. Each thread counts its own records in counters of its own, so no
 * data makes threads contend. A scan by digit and then by thread turns the counts into slots.
 */
function splitTile(tile: Tile, keyOf: KeyOf, shift: Value): void {
  const { k } = tile;
  const records = tile.getOwn();
  k.barrier();
  // With the records in registers, their memory is free.
  const [counters] = tile.fields;
  const count = ([code]: Value[], from: Value): Value =>
    counters.update("add", bitsAt(keyOf(code), from, HALF).mul(k.groupSize).add(k.thread), 1);
  for (const i of range(COUNTERS)) counters.set(k.thread.add(i * k.groupSize), 0);
  for (const record of records) count(record, shift);
  k.barrier();

  const cells = range(COUNTERS).map((i) => k.thread.mul(COUNTERS).add(i));
  const counts = cells.map((cell) => counters.get(cell));
  const sum = counts.reduce((a, b) => a.add(b));
  let start = groupOffsets(k, sum).before;
  for (const [i, cell] of cells.entries()) {
    counters.set(cell, start);
    start = start.add(counts[i]);
  }
  k.barrier();

  // The same shift, disguised, or compilers would hold every counter's address through the scan.
  const again = shift.add(shift.shr(31));
  const slots = records.map((record) => count(record, again));
  k.barrier();
  records.forEach((record, i) => tile.set(slots[i], record));
  k.barrier();
}

/** Sorts a tile by digit first, so that neighbouring threads store side by side. */
const moveTiles: Template<Pass & Counts, { keyOf: KeyOf; each: number }> = {
  name: "moveTiles",
  fills: true,
  body(k, pass, { keyOf, each }) {
    k.leaveRoomFor(3);
    const { input, output, running, shift } = pass;
    const tile = new Tile(k, output, each);
    const [row, part] = unravel(k.group, [running.length(0), running.length(1)]);
    const first = part.mul(tile.size);
    const count = asIndex(input[0].length(1).sub(first).min(tile.size), k.thread);
    const load = (slot: Value): Value[] => recordAt(pass, row, first.add(slot));
    const loadOrPad = (slot: Value): void =>
      k.when(
        slot.lt(count),
        () => tile.set(slot, load(slot)),
        () => tile.set(slot, paddingFor(output)),
      );
    k.when(
      count.eq(tile.size),
      () => tile.fill(load),
      () => tile.eachSlot(tile.size, loadOrPad),
    );
    // Its barriers also part those stores from the loads to come.
    const starts = startsOf(k, pass, [row, part], true);
    k.loop({ stop: DIGIT_BITS, step: HALF }, (low) => splitTile(tile, keyOf, shift.add(low)));

    const store = (slot: Value): void => {
      const record = tile.get(slot);
      const start = starts.get(bitsAt(keyOf(record[0]), shift, DIGIT_BITS));
      storeRecord(pass, row, asIndex(start, first).add(slot), record);
    };
    k.when(
      count.eq(tile.size),
      () => tile.stripe.forEach(store),
      () => tile.eachSlot(count, store),
    );
  },
};

/** For groups of one thread, which has no neighbours to store beside. */
const moveInTurn: Template<Pass & Counts, KeyOf> = {
  name: "moveInTurn",
  fills: true,
  body(k, pass, keyOf) {
    const { input, running, tileSize, shift } = pass;
    const [row, part] = unravel(k.group, [running.length(0), running.length(1)]);
    const starts = startsOf(k, pass, [row, part], false);
    k.loop(stretchOf(input[0], row, part, tileSize), (from) => {
      const record = recordAt(pass, row, from);
      const digit = bitsAt(keyOf(record[0]), shift, DIGIT_BITS);
      const to = asIndex(starts.get(digit), from);
      starts.set(digit, to.add(1));
      storeRecord(pass, row, to, record);
    });
  },
};

const adding: Scan = {
  map: (counts) => counts,
  identity: () => [0],
  combine: ([a], [b]) => [a.add(b)],
};

/** The most shared memory that the starts and the scans take. */
const SPARE_BYTES = 6144;

/** With more, a thread's records would not stay in registers. */
const MOST_EACH = 23;

const worksAlone = ({ profile }: Planner): boolean => profile.groupSize < WAVE;

/** The largest tile that fits, since its records leave in one run for each digit. */
function tileFor(planner: Planner, fields: readonly DType[]): { each: number; groupSize: number } {
  if (worksAlone(planner)) return { each: 2 ** 14, groupSize: 1 };
  const { profile, info } = planner;
  const recordBytes = fields.reduce((sum, dtype) => sum + itemSize(dtype), 0);
  const records = (info.limits.maxSharedBytes - SPARE_BYTES) / recordBytes;
  const groupSize = Math.min(profile.groupSize, DIGITS, floorToPowerOfTwo(records / COUNTERS));
  return { each: Math.min(MOST_EACH, (Math.floor(records / groupSize) - 1) | 1), groupSize };
}

/** Whether this sort beats one that takes so many passes to merge its tiles. */
export function beatsMerging(planner: Planner, key: DType, bits: number, merges: number): boolean {
  // A thread that works alone moves a record many times sooner than it merges one.
  if (worksAlone(planner)) return merges > 0;
  // A tile's keys make way for 32-bit counters. Wider keys would gain next to nothing.
  return key === "uint32" && merges > ceilDiv(bits, DIGIT_BITS);
}

/** Matrices of `fields`, sorted by the low `bits` of `keyOf` the first. A second gets the columns. */
export function radixSort(
  planner: Planner,
  codes: GpuArray,
  fields: readonly DType[],
  keyOf: KeyOf,
  bits: number,
): readonly GpuArray[] {
  const [rows, length] = codes.shape;
  const { each, groupSize } = tileFor(planner, fields);
  const tileSize = each * groupSize;
  const tileCount = ceilDiv(length, tileSize);
  const tiles = Math.min(tileCount, ceilDiv(rows * tileCount, planner.profile.fillingGroups));
  const stretches = ceilDiv(tileCount, tiles);
  const dtype = indexDTypeFor(planner, length);
  // The scan is quickest along memory.
  const blankTotals = (): GpuArray =>
    planner.allocate([rows, DIGITS, stretches], dtype).transpose([0, 2, 1]);

  let input: readonly GpuArray[] = [codes];
  for (let shift = 0; shift < bits; shift += DIGIT_BITS) {
    const running = planner.allocate([rows, tileCount, DIGITS], dtype);
    const counts = { running, totals: blankTotals(), tileSize, tiles, shift };
    planner.launch(countDigits, {
      args: { rows: input[0], ...counts },
      spec: { keyOf, width: loadWidth(planner, input[0]) },
      groups: rows * stretches,
      groupSize,
    });
    const totals = stretches > 1 ? blankTotals() : counts.totals;
    if (stretches > 1) scanInto(planner, adding, [counts.totals], [totals], 1);
    const output = fields.map((own) => planner.allocate(codes.shape, own));
    const launch = {
      args: { input, output, ...counts, totals },
      groups: rows * tileCount,
      groupSize,
    };
    if (groupSize === 1) planner.launch(moveInTurn, { ...launch, spec: keyOf });
    else planner.launch(moveTiles, { ...launch, spec: { keyOf, each } });
    input = output;
  }
  return input;
}
