// The selection engine: what a sort would put at some places in each row of a matrix, without the
// sort. Each pass counts one digit of the keys that are still in question, from the highest down, so
// it reads the matrix and writes next to nothing. The matrix may be any view that is not empty.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { ScalarArgument, type Input } from "../api/launch.js";
import { isComplex, itemSize, type DType } from "../dtype/dtypes.js";
import { constant } from "../ir/machine.js";
import { WAVE } from "../layout/access.js";
import { ceilDiv, floorToPowerOfTwo, range } from "../layout/shape.js";
import { IN_FLIGHT, loadWidth } from "./digit-counts.js";
import { copyOf, mapInto, zerosOf, type Compute } from "./map.js";
import { layoutOf } from "./operands.js";
import { keepLeaders, placesFor } from "./select-few.js";
import {
  collect,
  countParts,
  narrowRows,
  narrowTotals,
  type Entries,
  type Parted,
  type Reading,
  type Search,
} from "./select-kernels.js";
import { keyBits, keyDTypes, sortKey, type Direction } from "./sort-keys.js";
import { paddingFor } from "./sort-tile.js";
import { orderRows, sortRows } from "./sort.js";

/** Each rank takes passes of its own, and more than this many cost as much as a sort. */
const MOST_RANKS = 4;

/** Whether selecting some ranks beats sorting a matrix of this shape. Its counters have 31 bits. */
export function isWorthSelecting(
  { profile }: Planner,
  [rows, length]: readonly number[],
  ranks = 1,
): boolean {
  const small = IN_FLIGHT * profile.groupSize * profile.shortestChain;
  return ranks <= MOST_RANKS && length > 256 && length < 2 ** 31 && rows * length > small;
}

/** How groups share the rows. */
interface Sharing {
  readonly parted: Parted;
  readonly reading: Reading;
  readonly digitBits: number;
  readonly groupSize: number;
}

function sharingFor(
  planner: Planner,
  entries: Entries,
  direction: Direction,
  ranks: number,
): Sharing {
  const { profile } = planner;
  const { rows: given, lengths } = entries;
  const [count, length] = given.shape;
  // Each pass would read columns a cache line to the element.
  const isAcross = count > 1 && Math.abs(given.strides[1]) > 1;
  const rows = isAcross ? copyOf(planner, given) : given;
  // A short row would spend longer on many bins than it saved in passes.
  const digitBits = length < 4096 ? 8 : 11;
  const groupSize = Math.min(profile.groupSize, 2 ** digitBits / 8);
  const grain = groupSize * IN_FLIGHT;
  const wanted = Math.max(1, Math.floor(profile.fillingGroups / (count * ranks)));
  const span = grain * Math.max(ceilDiv(length, grain * wanted), profile.shortestChain);
  return {
    parted: { ...entries, rows, parts: ceilDiv(length, span), span },
    reading: { direction, width: lengths ? 1 : loadWidth(planner, rows) },
    digitBits,
    groupSize,
  };
}

/** A field of the records, which fits in so many bits. */
interface Field {
  readonly dtype: DType;
  readonly bits: number;
}

const fieldsOf = (x: DType): Field[] => keyDTypes(x).map((dtype) => ({ dtype, bits: keyBits(x) }));

/** A search that has decided nothing. */
const start: Compute<{ length: number; fields: readonly Field[] }> = (
  [rank, own],
  { length, fields },
) => [
  (own ?? length).sub(1).sub(rank),
  ...fields.map(({ dtype, bits }) =>
    constant(0, dtype)
      .not()
      .shr(constant(8 * itemSize(dtype), dtype).sub(bits.astype(dtype))),
  ),
];

/** Searches for `ranks`, which broadcast to `[rows, count]`, until no more than `slack` are in surplus. */
function search(
  planner: Planner,
  { parted, reading, digitBits, groupSize }: Sharing,
  fields: readonly Field[],
  { ranks, count, slack }: { ranks: Input; count: number; slack: number },
): Search {
  const [rows, length] = parted.rows.shape;
  const shape = [rows, count];
  const blank = (dtype: DType): GpuArray => planner.allocate(shape, dtype);
  const passes = fields.flatMap((own, field) =>
    range(ceilDiv(own.bits, digitBits)).map((i) => {
      const undecided = own.bits - i * digitBits;
      const bits = Math.min(undecided, digitBits);
      return { field, bits, shift: undecided - bits };
    }),
  );
  const [bins, groups] = [2 ** digitBits, rows * count * parted.parts];
  const allTotals = parted.parts > 1 && zerosOf(planner, [passes.length, ...shape, bins], "uint32");

  let from: Search = { bound: fields.map(({ dtype }) => blank(dtype)), surplus: blank("int32") };
  const inputs = parted.lengths ? [ranks, parted.lengths.slice(":", null)] : [ranks];
  mapInto(planner, start, inputs, [from.surplus, ...from.bound], { length, fields });
  for (const [i, { field, ...place }] of passes.entries()) {
    const step = { from, ...place, slack };
    const to = { field: blank(fields[field].dtype), surplus: blank("int32") };
    const digit = { field, bins };
    const spec = { ...reading, ...digit };
    if (allTotals) {
      const totals = allTotals.slice(i);
      planner.launch(countParts, { args: { ...parted, ...step, totals }, spec, groups, groupSize });
      planner.launch(narrowTotals, {
        args: { ...step, to, totals },
        spec: digit,
        groups: rows * count,
        groupSize,
      });
    } else {
      planner.launch(narrowRows, { args: { ...parted, ...step, to }, spec, groups, groupSize });
    }
    from = { bound: from.bound.with(field, to.field), surplus: to.surplus };
  }
  return from;
}

/**
 * Finds the ascending `sortKey` at each of `ranks` in each sorted row, as a search's last bound.
 * `ranks` is one for all rows, or broadcasts to `[rows, count]`.
 */
export function selectKeys(planner: Planner, rows: GpuArray, ranks: Input): Search {
  const [, count = 1] = layoutOf(ranks).shape;
  const sharing = sharingFor(planner, { rows }, "ascending", count);
  return search(planner, sharing, fieldsOf(rows.dtype), { ranks, count, slack: -1 });
}

const padding: Compute<readonly DType[]> = (_, dtypes) =>
  paddingFor(dtypes.map((dtype) => ({ dtype })));

/** Labels break ties, so no two records are equal, and the order of collecting them cannot show. */
function leadersByDigits(
  planner: Planner,
  entries: Entries,
  count: number,
  direction: Direction,
): readonly GpuArray[] {
  const [rows, length] = entries.rows.shape;
  const sharing = sharingFor(planner, entries, direction, 1);
  const { parted, reading, groupSize } = sharing;
  const fields: Field[] = [
    ...fieldsOf(entries.rows.dtype),
    { dtype: "uint32", bits: entries.labels ? 32 : Math.ceil(Math.log2(length)) },
  ];
  // A few more to sort cost less than another pass.
  const slack = 12 + Math.floor(count / 8);
  const { bound } = search(planner, sharing, fields, {
    ranks: new ScalarArgument(count - 1),
    count: 1,
    slack,
  });

  const dtypes = fields.map(({ dtype }) => dtype);
  const output = dtypes.map((dtype) => planner.allocate([rows, count + slack], dtype));
  mapInto(planner, padding, [], output, dtypes);
  const args = { ...parted, bound, taken: zerosOf(planner, [rows], "int32"), output };
  planner.launch(collect, { args, spec: reading, groups: rows * parted.parts, groupSize });
  return sortRows(planner, output);
}

/** Each pass leaves a list for each lane, and those are the next pass's entries. */
function leadersInRegisters(
  planner: Planner,
  entries: Entries,
  count: number,
  direction: Direction,
): readonly GpuArray[] {
  const { groupSize, fillingGroups } = planner.profile;
  const [rows, length] = entries.rows.shape;
  const places = placesFor(count);
  // Four lanes share a sector of memory. More are of use only to fill the device.
  const wanted = Math.min(WAVE, Math.max(4, (groupSize * fillingGroups) / rows));
  const lanes = floorToPowerOfTwo(Math.max(1, Math.min(wanted, groupSize, length / places / 6)));
  const output = [...keyDTypes(entries.rows.dtype), "uint32" as const].map((dtype) =>
    planner.allocate([rows, lanes * places], dtype),
  );
  planner.launch(keepLeaders, {
    args: { ...entries, lanes, output },
    spec: { direction, places },
    groups: ceilDiv(rows * lanes, groupSize),
  });
  if (lanes === 1) return output;
  return leadersInRegisters(planner, { rows: output[0], labels: output[1] }, count, "ascending");
}

export const keyOf: Compute<Direction> = ([x], direction) => sortKey(x, direction);

function leadersBySorting(
  planner: Planner,
  { rows }: Entries,
  _: number,
  direction: Direction,
): readonly GpuArray[] {
  const keys = keyDTypes(rows.dtype).map((dtype) => planner.allocate(rows.shape, dtype));
  mapInto(planner, keyOf, [rows], keys, direction);
  return orderRows(planner, keys, keyBits(rows.dtype));
}

/** An insertion costs a step for each place, and on longer rows the passes by digit cost less. */
const [MOST_PLACES, LONGEST_DEALT] = [16, 4096];

/** Selection leaves its records to a slower sort than a whole row gets, so they must be few. */
const LEAST_RATIO = 8;

function methodFor(planner: Planner, entries: Entries, count: number): typeof leadersByDigits {
  const { shape, dtype } = entries.rows;
  if (count <= MOST_PLACES && shape[1] <= LONGEST_DEALT && !isComplex(dtype))
    return leadersInRegisters;
  const mustSelect = entries.labels ?? entries.lengths;
  return mustSelect || (count * LEAST_RATIO <= shape[1] && isWorthSelecting(planner, shape))
    ? leadersByDigits
    : leadersBySorting;
}

/**
 * The first `count` records of each row, in order: a matrix for each field of the `sortKey`, and
 * then one of labels or columns. A row that has too few ends in records of all ones.
 */
export function selectLeading(
  planner: Planner,
  entries: Entries,
  count: number,
  direction: Direction = "ascending",
): GpuArray[] {
  const records = methodFor(planner, entries, count)(planner, entries, count, direction);
  return records.map((field) => field.slice(":", { stop: count }));
}
