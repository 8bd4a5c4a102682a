// A stable radix sort, a byte at a time from the lowest. Each pass counts the digits in every stretch
// of a row, scans the counts, and then moves each stretch's records to where its digits start.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import type { Template, Traced } from "../api/launch.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import type { Builder } from "../ir/builder.js";
import { constant } from "../ir/machine.js";
import type { SharedArray } from "../ir/shared.js";
import { asIndex, unravel } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { ceilDiv, floorToPowerOfTwo, range } from "../layout/shape.js";
import { bisect } from "./bisect.js";
import { Bins, bitsAt, eachElement, groupOffsets, loadWidth, stretchOf } from "./digit-counts.js";
import { indexDTypeFor } from "./operands.js";
import { scanInto, type Scan } from "./scan.js";
import type { KeyOf } from "./sort-keys.js";
import { paddingFor, Tile, type Pass } from "./sort-tile.js";

export const DIGIT_BITS = 8;
const DIGITS = 2 ** DIGIT_BITS;

interface Counting {
  /** Of shape `[rows, DIGITS, stretches]`. */
  readonly counts: GpuArray;
  readonly span: number;
  readonly shift: number;
}

const countDigits: Template<Counting & { rows: GpuArray }, { keyOf: KeyOf; width: number }> = {
  name: "countDigits",
  fills: true,
  body(k, { rows, counts, span, shift }, { keyOf, width }) {
    const [row, part] = unravel(k.group, [counts.length(0), counts.length(2)]);
    const bins = new Bins(k, DIGITS);
    eachElement(k, rows, stretchOf(rows, row, part, span), width, (code) =>
      bins.add(bitsAt(keyOf(code), shift, DIGIT_BITS)),
    );
    k.barrier();
    k.loop({ start: k.thread, stop: DIGITS, step: k.groupSize }, (digit) =>
      counts.set([row, digit, part], bins.get(digit)),
    );
  },
};

/** A thread's 16 counters lie in the halves of 8 words. A ninth keeps the scan's stride odd. */
const WORDS = 9;

/**
 * Sorts a tile by a digit of four bits. Each thread counts its own records in counters of its own,
 * so no data makes threads contend. A scan by digit and then by thread turns counts into slots.
 */
function splitTile(tile: Tile, digitOf: (record: Value[]) => Value): void {
  const { k } = tile;
  const counters = k.shared("uint32", WORDS * k.groupSize, "counters");
  const wordAt = (word: Value | number): Value =>
    k.thread.add(k.index(k.groupSize).astype("int32").mul(word));
  for (const word of range(WORDS)) counters.set(wordAt(word), 0);
  const records = tile.getOwn();
  const marks = records.map((record) => {
    const digit = digitOf(record);
    const [word, half] = [wordAt(digit.and(7)), digit.and(8).mul(2).astype("uint32")];
    const one = constant(1, "uint32").shl(half);
    return { word, half, earlier: counters.update("add", word, one) };
  });
  k.barrier();

  const words = range(WORDS).map((i) => k.thread.mul(WORDS).add(i));
  const counts = words.map((word) => counters.get(word));
  const { before, total } = groupOffsets(
    k,
    counts.reduce((sum, count) => sum.add(count)),
  );
  // The digits in the upper halves come after all those in the lower.
  counts.reduce(
    (start, count, i) => {
      counters.set(words[i], start);
      return start.add(count);
    },
    before.add(total.shl(16)),
  );
  k.barrier();

  const slots = marks.map(({ word, half, earlier }) =>
    counters.get(word).add(earlier).shr(half).and(0xffff),
  );
  records.forEach((record, i) => tile.set(slots[i], record));
  k.barrier();
}

const eachOwnDigit = (k: Builder, visit: (digit: Value) => void): void =>
  k.loop(DIGITS / k.groupSize, (i) => visit(i.mul(k.groupSize).add(k.thread)));

/** A group's stretch, and the first free column for each digit, once `counts` has been scanned. */
function startOfDigits(
  k: Builder,
  { counts }: Traced<Counting>,
): { row: Value; part: Value; free: SharedArray } {
  const [row, part] = unravel(k.group, [counts.length(0), counts.length(2)]);
  const free = k.shared(k.group.dtype, DIGITS, "free");
  const lesser = k.variable(constant(0, counts.dtype), "lesser");
  eachOwnDigit(k, (digit) => {
    const { before, total } = groupOffsets(k, counts.at(row, digit, counts.length(2).sub(1)));
    const earlier = part.gt(0).select(counts.at(row, digit, part.sub(1).max(0)), 0);
    free.set(digit, lesser.get().add(before).add(earlier));
    lesser.set(lesser.get().add(total));
  });
  return { row, part, free };
}

const recordAt = ({ input, output }: Traced<Pass>, row: Value, column: Value): Value[] =>
  output.map(({ dtype }, i) =>
    i < input.length ? input[i].load(input[i].locate([row]).add(column)) : column.astype(dtype),
  );

/** Sorts each tile of a stretch by digit first, so that neighbouring threads store side by side. */
const moveRecords: Template<Pass & Counting, { keyOf: KeyOf; each: number }> = {
  name: "moveRecords",
  fills: true,
  body(k, pass, { keyOf, each }) {
    const { input, output, span, shift } = pass;
    const { row, part, free } = startOfDigits(k, pass);
    const tile = new Tile(k, output, each);
    const digitOf = ([code]: Value[]): Value => bitsAt(keyOf(code), shift, DIGIT_BITS);
    // For each digit: its first slot in the tile, and how far its columns are from its slots.
    const firsts = k.shared("int32", DIGITS, "firsts");
    const moves = k.shared(k.group.dtype, DIGITS, "moves");

    const { start, stop } = stretchOf(input[0], row, part, span);
    k.loop({ start, stop, step: tile.size }, (first) => {
      const count = asIndex(stop.sub(first).min(tile.size), k.thread);
      tile.fill((slot) => {
        const record = recordAt(pass, row, first.add(slot.min(count.sub(1))));
        return record.with(0, slot.lt(count).select(record[0], paddingFor(output)[0]));
      });
      k.barrier();
      k.loop({ stop: DIGIT_BITS, step: 4 }, (low) =>
        splitTile(tile, ([code]) => bitsAt(keyOf(code), shift.add(low), 4)),
      );

      eachOwnDigit(k, (digit) => {
        const slot = bisect(asIndex(k.index(0), count), count, (i) =>
          digitOf(tile.get(i)).lt(digit),
        );
        firsts.set(digit, slot);
        moves.set(digit, free.get(digit).sub(slot));
      });
      k.barrier();
      eachOwnDigit(k, (digit) => {
        const end = digit.lt(DIGITS - 1).select(firsts.get(digit.add(1).min(DIGITS - 1)), count);
        free.set(digit, moves.get(digit).add(end));
      });
      for (const slot of tile.stripe) {
        const record = tile.get(slot);
        const column = asIndex(moves.get(digitOf(record)), first).add(slot);
        k.when(slot.lt(count), () =>
          record.forEach((field, i) => output[i].store(output[i].locate([row]).add(column), field)),
        );
      }
      k.barrier();
    });
  },
};

/** As `moveRecords`, for groups of one thread, which has no neighbours to store beside. */
const moveInTurn: Template<Pass & Counting, KeyOf> = {
  name: "moveInTurn",
  fills: true,
  body(k, pass, keyOf) {
    const { input, output, span, shift } = pass;
    const { row, part, free } = startOfDigits(k, pass);
    k.loop(stretchOf(input[0], row, part, span), (from) => {
      const record = recordAt(pass, row, from);
      const digit = bitsAt(keyOf(record[0]), shift, DIGIT_BITS);
      const to = asIndex(free.get(digit), from);
      free.set(digit, to.add(1));
      record.forEach((field, i) => output[i].set([row, to], field));
    });
  },
};

const adding: Scan = {
  map: (counts) => counts,
  identity: () => [0],
  combine: ([a], [b]) => [a.add(b)],
};

function scanned(planner: Planner, counts: GpuArray): GpuArray {
  if (counts.shape[2] === 1) return counts;
  const sums = planner.allocate(counts.shape, counts.dtype);
  scanInto(planner, adding, [counts], [sums], 2);
  return sums;
}

/** The largest tile that fits, since its records leave in one run for each digit. */
function tileFor(
  { profile, info }: Planner,
  fields: readonly DType[],
): { each: number; groupSize: number } {
  const recordBytes = fields.reduce((sum, dtype) => sum + itemSize(dtype), 0);
  const each = recordBytes <= 8 ? 15 : 7;
  const room = info.limits.maxSharedBytes - 24 * DIGITS;
  const fitting = floorToPowerOfTwo(room / (recordBytes * each + 4 * WORDS + 10));
  return { each, groupSize: Math.min(profile.groupSize, fitting, DIGITS) };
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
  // A stretch is whole tiles, and has a few records for each of its counts.
  const grain = each * Math.max(groupSize, DIGITS / 4);
  const grains = ceilDiv(length, grain);
  const span = grain * Math.min(grains, ceilDiv(rows * grains, planner.profile.fillingGroups));
  const shape = [rows, DIGITS, ceilDiv(length, span)];
  const groups = rows * shape[2];

  let input: readonly GpuArray[] = [codes];
  for (let shift = 0; shift < bits; shift += DIGIT_BITS) {
    const counts = planner.allocate(shape, indexDTypeFor(planner, length));
    planner.launch(countDigits, {
      args: { rows: input[0], counts, span, shift },
      spec: { keyOf, width: loadWidth(planner, input[0]) },
      groups,
    });
    const output = fields.map((dtype) => planner.allocate(codes.shape, dtype));
    const args = { input, output, counts: scanned(planner, counts), span, shift };
    if (groupSize === 1) planner.launch(moveInTurn, { args, spec: keyOf, groups, groupSize });
    else planner.launch(moveRecords, { args, spec: { keyOf, each }, groups, groupSize });
    input = output;
  }
  return input;
}
