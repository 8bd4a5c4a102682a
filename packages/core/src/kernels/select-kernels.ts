// The kernels of selection. An element's record is its `sortKey`, and then perhaps its label.
import type { GpuArray } from "../api/array.js";
import type { Template, Traced } from "../api/launch.js";
import type { Builder } from "../ir/builder.js";
import { constant } from "../ir/machine.js";
import { asIndex, unravel } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { Bins, eachElement, groupOffsets, shiftedDown, stretchOf } from "./digit-counts.js";
import { precedes, sortKey, type Direction } from "./sort-keys.js";

/** How far the search for each rank in each row has come. Every array has shape `[rows, ranks]`. */
export interface Search {
  /** The fields of a record that the one sought does not exceed. Bits not yet decided are ones. */
  readonly bound: readonly GpuArray[];
  /** How many records go after the one sought, and yet do not exceed the bound. */
  readonly surplus: GpuArray;
}

/** A pass that decides `bits` more bits of a field, from bit `shift` up. */
interface Step {
  readonly from: Search;
  /** The new value of that field of the bound, and the new surplus. */
  readonly to: { readonly field: GpuArray; readonly surplus: GpuArray };
  readonly shift: number;
  readonly bits: number;
  /** A search with no more surplus than this has ended. */
  readonly slack: number;
}

export interface Digit {
  readonly field: number;
  /** The most bins that any pass has. */
  readonly bins: number;
}

/** The elements to select among. */
export interface Entries {
  readonly rows: GpuArray;
  /** What breaks ties, in place of the columns: a uint32 for each element, distinct in its row. */
  readonly labels?: GpuArray;
  /** For each row, how many of its first elements take part. The others are never read. */
  readonly lengths?: GpuArray;
}

export const lengthOf = ({ rows, lengths }: Traced<Entries>, row: Value): Value =>
  lengths ? asIndex(lengths.at(row), row) : rows.length(1);

export const recordAt = (
  { labels }: Traced<Entries>,
  [row, column]: readonly Value[],
  x: Value,
  direction: Direction,
): Value[] => [...sortKey(x, direction), labels?.at(row, column) ?? column.astype("uint32")];

/** Entries whose rows are read in `parts` of `span` elements, each by one group. */
export interface Parted extends Entries {
  readonly parts: number;
  readonly span: number;
}

export interface Reading {
  readonly direction: Direction;
  readonly width: number;
}

/** Has a group visit the records of one part of a row. */
function eachRecord(
  k: Builder,
  parted: Traced<Parted>,
  [row, part]: readonly Value[],
  { direction, width }: Reading,
  visit: (record: Value[]) => void,
): void {
  const stretch = stretchOf(parted.rows, row, part, parted.span, lengthOf(parted, row));
  eachElement(k, parted.rows, stretch, width, (x, column) =>
    visit(recordAt(parted, [row, column], x, direction)),
  );
}

/** Lowers a bound to the bin that holds the record sought. Bins count down from the bound. */
function narrow(
  k: Builder,
  { from, to, shift, slack }: Traced<Step>,
  at: readonly Value[],
  { field, bins }: Digit,
  countIn: (bin: Value) => Value,
): void {
  const [bound, surplus] = [from.bound[field].at(...at), from.surplus.at(...at)];
  const store = (bin: Value, passed: Value): void => {
    to.field.set(at, bound.xor(bin.astype(bound.dtype).shl(shift.astype("uint32"))));
    to.surplus.set(at, surplus.sub(passed));
  };
  // An odd share spreads threads over the banks of memory.
  const share = (bins / k.groupSize) | 1;
  const start = k.thread.mul(share);
  const ownBins = { start, stop: start.add(share).min(bins) };
  const zero = constant(0, "int32");

  const lower = (): void => {
    const own = k.variable(zero.astype("uint32"), "own");
    k.loop(ownBins, (bin) => own.set(own.get().add(countIn(bin))));
    const { before } = groupOffsets(k, own.get());
    const left = surplus.astype("uint32");
    k.when(before.le(left).and(left.sub(before).lt(own.get())), () => {
      const passed = k.variable(before, "passed");
      k.loop(ownBins, (bin, exit) => {
        const next = passed.get().add(countIn(bin));
        k.when(next.gt(left), () => {
          store(bin, passed.get().astype("int32"));
          exit();
        });
        passed.set(next);
      });
    });
  };
  k.when(surplus.gt(slack), lower, () => k.when(k.thread.eq(0), () => store(zero, zero)));
}

/** Counts by digit the records that agree with the bound in all the bits decided so far. */
function countBins(
  k: Builder,
  step: Traced<Parted & Omit<Step, "to">>,
  spec: Reading & Digit,
): { at: Value[]; bins: Bins } {
  const { parts, from, shift, bits, slack } = step;
  const { field, bins: length } = spec;
  const [row, part, rank] = unravel(k.group, [parts, parts, from.surplus.length(1)]);
  const at = [row, rank];
  const bins = new Bins(k, length);
  k.when(from.surplus.at(...at).gt(slack), () => {
    const bound = from.bound.map((own) => own.at(...at));
    const limit = constant(1, "uint32").shl(bits.astype("uint32"));
    eachRecord(k, step, [row, part], spec, (record) => {
      const bin = shiftedDown(bound[field].xor(record[field]), shift);
      const agrees = bound
        .slice(0, field)
        .reduce((all, own, i) => all.and(own.eq(record[i])), bin.lt(limit));
      k.when(agrees, () => bins.add(bin));
    });
  });
  k.barrier();
  return { at, bins };
}

/** A whole step, for rows of one part. */
export const narrowRows: Template<Parted & Step, Reading & Digit> = {
  name: "narrowRows",
  fills: true,
  body(k, step, spec) {
    const { at, bins } = countBins(k, step, spec);
    narrow(k, step, at, spec, (bin) => bins.get(bin));
  },
};

/** Of shape `[rows, ranks, bins]`: what all the parts of a row have counted. */
interface Totals {
  readonly totals: GpuArray;
}

export const countParts: Template<Parted & Omit<Step, "to"> & Totals, Reading & Digit> = {
  name: "countParts",
  body(k, step, spec) {
    const { at, bins } = countBins(k, step, spec);
    k.loop({ start: k.thread, stop: spec.bins, step: k.groupSize }, (bin) => {
      const count = bins.get(bin);
      k.when(count.gt(0), () =>
        step.totals.storage.update("add", step.totals.locate([...at, bin]), count),
      );
    });
  },
};

export const narrowTotals: Template<Step & Totals, Digit> = {
  name: "narrowTotals",
  fills: true,
  body(k, step, digit) {
    const at = unravel(k.group, [step.totals.length(0), step.totals.length(1)]);
    narrow(k, step, at, digit, (bin) => step.totals.at(...at, bin));
  },
};

interface Collecting extends Parted {
  readonly bound: readonly GpuArray[];
  /** How many records each row of the output has so far. */
  readonly taken: GpuArray;
  readonly output: readonly GpuArray[];
}

/** Lists the records of each row that do not exceed its bound, in any order. */
export const collect: Template<Collecting, Reading> = {
  name: "collect",
  body(k, args, reading) {
    const { parts, bound, taken, output } = args;
    const [row, part] = unravel(k.group, [parts, parts]);
    const last = bound.map((field) => field.at(row));
    eachRecord(k, args, [row, part], reading, (record) => {
      k.when(precedes(last, record).not(), () => {
        const slot = asIndex(taken.storage.update("add", taken.locate([row]), 1), row);
        record.forEach((field, i) => output[i].set([row, slot], field));
      });
    });
  },
};
