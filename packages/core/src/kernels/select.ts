// The selection engine: what a sort would put at some places in each row of a matrix, without the
// sort. Each pass counts one digit of the keys that are still in question, from the highest down, so
// it reads the matrix and writes next to nothing. The matrix may be any view that is not empty.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { ScalarArgument, type Input } from "../api/launch.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import { constant } from "../ir/machine.js";
import { ceilDiv, range } from "../layout/shape.js";
import { IN_FLIGHT, loadWidth } from "./digit-counts.js";
import { copyOf, mapInto, zerosOf, type Compute } from "./map.js";
import { layoutOf } from "./operands.js";
import {
  collect,
  countParts,
  narrowRows,
  narrowTotals,
  type Parted,
  type Reading,
  type Search,
} from "./select-kernels.js";
import { keyBits, keyDTypes, type Direction } from "./sort-keys.js";
import { paddingFor } from "./sort-tile.js";
import { sortRows } from "./sort.js";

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
  given: GpuArray,
  direction: Direction,
  ranks: number,
): Sharing {
  const { profile } = planner;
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
    parted: { rows, parts: ceilDiv(length, span), span },
    reading: { direction, width: loadWidth(planner, rows) },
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
const start: Compute<{ last: number; fields: readonly Field[] }> = ([rank], { last, fields }) => [
  last.sub(rank),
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
  mapInto(planner, start, [ranks], [from.surplus, ...from.bound], { last: length - 1, fields });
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
  const sharing = sharingFor(planner, rows, "ascending", count);
  return search(planner, sharing, fieldsOf(rows.dtype), { ranks, count, slack: -1 });
}

const padding: Compute<readonly DType[]> = (_, dtypes) =>
  paddingFor(dtypes.map((dtype) => ({ dtype })));

/**
 * The columns of the first `count` elements of each row, in the order of a stable sort. Columns
 * break ties, so no two records are equal, and the order in which they are collected cannot show.
 */
export function selectLeading(
  planner: Planner,
  given: GpuArray,
  count: number,
  direction: Direction,
): GpuArray {
  const [rows, length] = given.shape;
  const sharing = sharingFor(planner, given, direction, 1);
  const { parted, reading, groupSize } = sharing;
  const fields: Field[] = [
    ...fieldsOf(given.dtype),
    { dtype: "uint32", bits: Math.ceil(Math.log2(length)) },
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
  return sortRows(planner, output)[output.length - 1].slice(":", { stop: count });
}
