// The kernels of the elementwise engine. All their arrays have the same shape.
import type { GpuArray } from "../api/array.js";
import type { Input, Template, Traced } from "../api/launch.js";
import type { Builder } from "../ir/builder.js";
import { when } from "../ir/control.js";
import { unravel } from "../ir/tensor.js";
import type { Value, ValueLike } from "../ir/value.js";
import type { Access } from "../layout/access.js";
import { range } from "../layout/shape.js";
import { settledFor } from "./probe.js";

/** One element of each output, from one of each input. `extras` are not broadcast. */
export type Compute<Extras = undefined> = (
  values: Value[],
  extras: Traced<Extras>,
) => readonly ValueLike[];

export interface MapOperands {
  readonly input: readonly Input[];
  readonly output: readonly GpuArray[];
  readonly extras: unknown;
}

interface MapSpec {
  readonly compute: Compute<unknown>;
  /** The neighbours along the last axis in a run. */
  readonly width: number;
  readonly access: readonly Access[];
}

/** A run that a thread computes. One that is not its own stands in for a run past the end. */
interface Run {
  readonly at: readonly Value[];
  readonly isOwn: ValueLike;
}

/** `loaded[input][run][lane]`. Loading all before the first store keeps them in flight together. */
function storeResults(
  { output, extras }: Traced<MapOperands>,
  { compute, width }: Omit<MapSpec, "access">,
  runs: readonly Run[],
  loaded: readonly Value[][][],
): void {
  for (const [r, { at, isOwn }] of runs.entries()) {
    const lanes = range(width).map((lane) =>
      compute(
        settledFor(
          compute,
          loaded.map((input) => input[r][lane]),
        ),
        extras,
      ),
    );
    when(isOwn, () => {
      for (const [i, tensor] of output.entries()) {
        const results = lanes.map((lane) => lane[i]);
        tensor.storeRun(tensor.locate(at), results);
      }
    });
  }
}

/** Visits this thread's places below `stop`, where each part takes so many turns of `step` places. */
function eachTurn(
  k: Builder,
  part: Value,
  stop: Value,
  [step, turns]: readonly number[],
  visit: (at: Value) => void,
): void {
  const start = part.mul(step * turns).add(k.thread);
  if (turns === 1) k.when(start.lt(stop), () => visit(start));
  else
    k.loop(
      {
        start,
        stop: part
          .add(1)
          .mul(step * turns)
          .min(stop),
        step,
      },
      visit,
    );
}

/** Walks the arrays in order. */
export const mapTemplate: Template<
  MapOperands & {
    /** Whole runs in all, and in each row of the last axis. */
    readonly runs: number;
    readonly runsPerRow: number;
  },
  MapSpec & {
    /** Each thread takes `batches` times `batch` runs. */
    readonly batch: number;
    readonly batches: number;
    /** Whether the only axis ends in part of a run. */
    readonly hasTail: boolean;
  }
> = {
  name: "map",
  fills: true,
  body(k, args, spec) {
    const { input, output, runs, runsPerRow } = args;
    const { width, access, batch, batches } = spec;
    const last = output[0].geometry.rank - 1;
    const lengths = [...range(last).map((axis) => output[0].length(axis)), runsPerRow];

    const handleBatch = (first: Value): void => {
      const own = range(batch).map((i): Run => {
        const run = first.add(i * k.groupSize);
        const at = unravel(i === 0 ? run : run.lt(runs).select(run, first), lengths);
        return { at: at.with(last, at[last].mul(width)), isOwn: i === 0 || run.lt(runs) };
      });
      const loaded = input.map((source, i) =>
        own.map(({ at }) => source.loadRun(source.locate(at), width, last, access[i])),
      );
      storeResults(args, spec, own, loaded);
    };

    eachTurn(k, k.group, runs, [k.groupSize * batch, batches], handleBatch);

    k.when(spec.hasTail && k.group.eq(0), () => {
      const start = runs.mul(width).add(k.thread);
      k.loop({ start, stop: output[0].length(0), step: k.groupSize }, (i) => {
        const loaded = input.map((source) => [[source.at(i)]]);
        storeResults(args, { ...spec, width: 1 }, [{ at: [i], isOwn: true }], loaded);
      });
    });
  },
};

/**
 * Walks long rows that vectors do not fit, a few at once. A stencil then finds most of the rows above
 * and below in its own core's cache.
 */
export const stripTemplate: Template<
  MapOperands & {
    /** The lengths of the other axes, then the strips down and the groups along each. */
    readonly grid: readonly number[];
  },
  Pick<MapSpec, "compute"> & { readonly height: number; readonly batches: number }
> = {
  name: "strip",
  fills: true,
  body(k, args, { compute, height, batches }) {
    const { input, output, grid } = args;
    const place = unravel(k.group, grid);
    const top = place[place.length - 2].mul(height);
    eachTurn(k, place[place.length - 1], output[0].length(-1), [k.groupSize, batches], (column) => {
      const runs = range(height).map((i): Run => {
        const isOwn = top.add(i).lt(output[0].length(-2));
        return { at: [...place.slice(0, -2), isOwn.select(top.add(i), top), column], isOwn };
      });
      const loaded = input.map((source) => runs.map(({ at }) => [source.at(...at)]));
      storeResults(args, { compute, width: 1 }, runs, loaded);
    });
  },
};

/** The elements along each side of a thread's square. They are neighbours only in vectors. */
export const SQUARE = 4;

/** How many neighbouring threads follow a row. With single elements, the stores need more. */
const rowThreads = (width: number): number => (width > 1 ? 4 : 16);

/**
 * Walks the last two axes in square tiles, for inputs whose neighbours in memory lie along the
 * first of them. Each thread transposes its own square in registers.
 */
export const transposeTemplate: Template<
  MapOperands & {
    /** The lengths of the other axes, then the tiles along each of the two. */
    readonly grid: readonly number[];
  },
  MapSpec & {
    /** For each input, whether its runs go down the columns. */
    readonly isCrossed: readonly boolean[];
  }
> = {
  name: "transpose",
  fills: true,
  body(k, args, spec) {
    const { input, output, grid } = args;
    const { width, access, isCrossed } = spec;
    // Left to aim for the most groups, NVIDIA's compiler would spill the square to memory.
    k.leaveRoomFor(1);
    const [threads, side] = [Math.sqrt(k.groupSize), SQUARE];
    const along = Math.min(rowThreads(width), threads);
    const rest = k.thread.shr(Math.log2(along));
    const place = [
      rest.and(threads - 1),
      rest
        .shr(Math.log2(threads))
        .mul(along)
        .add(k.thread.and(along - 1)),
    ];
    const tile = unravel(k.group, grid);
    const [row, column] = tile
      .slice(-2)
      .map((at, axis) => at.mul(threads * side).add(place[axis].mul(width)));
    const at = (i: Value, j: Value): Value[] => [...tile.slice(0, -2), i, j];
    const isInside = (i: Value, j: Value): Value =>
      i.lt(output[0].length(-2)).and(j.lt(output[0].length(-1)));

    const spaced = (): Run[] =>
      range(side * side).map((n) => {
        const [i, j] = [row.add(Math.floor(n / side) * threads), column.add((n % side) * threads)];
        const isOwn = isInside(i, j);
        return { at: at(isOwn.select(i, row), isOwn.select(j, column)), isOwn };
      });
    k.when(isInside(row, column), () => {
      const runs =
        width > 1
          ? range(side).map((i) => ({ at: at(row.add(i), column), isOwn: true }))
          : spaced();
      const loaded = input.map((source, n) => {
        const load = (from: readonly Value[], axis: number): Value[] =>
          source.loadRun(source.locate(from), width, axis, access[n]);
        if (width === 1 || !isCrossed[n]) return runs.map((run) => load(run.at, -1));
        const columns = range(side).map((j) => load(at(row, column.add(j)), -2));
        return range(side).map((i) => columns.map((cells) => cells[i]));
      });
      storeResults(args, spec, runs, loaded);
    });
  },
};
