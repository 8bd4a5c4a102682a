// A tile of a matrix product on tensor cores. Each stage is fetched while the one before it is multiplied.
import type { Builder } from "../ir/builder.js";
import { fragmentOfZeros, moveFragment, multiplyAdd } from "../ir/fragments.js";
import { raw } from "../ir/machine.js";
import type { Fragment, SharedMemory } from "../ir/nodes.js";
import { loadCells } from "../ir/storage.js";
import { trace } from "../ir/trace.js";
import type { Value } from "../ir/value.js";
import { range } from "../layout/shape.js";
import { Stage, type FragmentJob } from "./fragment-stage.js";
import { cellOf, sharedCells, sumStride, type FragmentTiling } from "./fragment-tiling.js";
import { RUN } from "./panel.js";

/** One thread's results: `sums[i][j]` is for `rows[i]` and `columns[j]`, in runs of `RUN`. */
export interface Sums {
  readonly rows: readonly Value[];
  readonly columns: readonly Value[];
  readonly sums: readonly Value[][];
}

/** Where a group keeps its tile, and where in it this thread's subgroup has its part. */
interface Place {
  readonly shared: SharedMemory;
  readonly subgroup: Value;
  readonly corner: readonly Value[];
}

/** Sums reach their threads through shared memory, a row of fragments at a time. */
function handOut(
  k: Builder,
  tiling: FragmentTiling,
  { shared, subgroup, corner }: Place,
  slabs: readonly Fragment[][],
): Sums {
  const { shape, part } = tiling;
  const lines = { shared, stride: sumStride(tiling), isTransposed: false };
  const own = subgroup.mul(shape.m * lines.stride);
  // Few threads lie across, so that each has many sums of one row.
  const across = Math.max(4, shape.threads / shape.m);
  const height = (shape.m * across) / shape.threads;
  const top = k.thread
    .and(shape.threads - 1)
    .shr(Math.log2(across))
    .mul(height);
  const left = k.thread.and(across - 1).mul(RUN);
  const runs = range(part[1] / (across * RUN)).map((run) => run * across * RUN);
  const columns = runs.flatMap((run) => range(RUN).map((i) => corner[1].add(left).add(run + i)));
  const first = own.add(top.mul(lines.stride)).add(left);

  const rows = slabs.flatMap((_, slab) =>
    range(height).map((i) => corner[0].add(top).add(slab * shape.m + i)),
  );
  const sums = slabs.flatMap((slab) => {
    k.barrier();
    slab.forEach((sum, j) => moveFragment(sum, lines, own, j * shape.n));
    k.barrier();
    return range(height).map((i) =>
      runs
        .flatMap((run) => loadCells(shared, first.add(i * lines.stride + run), RUN))
        .map((x) => (x.dtype === "uint32" ? raw("bitcast", "float32", x) : x)),
    );
  });
  return { rows, columns, sums };
}

/** Sums the products of one tile. The whole group, of `tiling.threads`, must call it together. */
export function multiplyFragments(k: Builder, tiling: FragmentTiling, job: FragmentJob): Sums {
  const { shape, sides, part, depth } = tiling;
  const { start, stop, corner } = job;
  k.leaveRoomFor(tiling.residentGroups);
  const shared = trace().emitter.shared("tile", cellOf(shape).cell, sharedCells(tiling));
  const stages = [0, 1].map((axis) => new Stage(k, tiling, job, axis, shared));
  const [subgroup, across] = [k.thread.shr(Math.log2(shape.threads)), sides[1] / part[1]];
  const origin = [
    subgroup.shr(Math.log2(across)).mul(part[0]),
    subgroup.and(across - 1).mul(part[1]),
  ];

  const steps = [shape.m, shape.n];
  const [rows, columns] = steps.map((step, axis) => range(part[axis] / step));
  const sums = rows.map(() => columns.map(() => fragmentOfZeros("sum", shape)));
  const [first, second] = range(2).map(() => [
    rows.map(() => fragmentOfZeros("left", shape)),
    columns.map(() => fragmentOfZeros("right", shape)),
  ]);
  const load = (factors: Fragment[][], level: number): void =>
    factors.forEach((some, axis) =>
      some.forEach((own, i) => stages[axis].load(own, origin[axis], [i * steps[axis], level])),
    );
  const multiply = ([left, right]: Fragment[][]): void =>
    sums.forEach((row, i) => row.forEach((sum, j) => multiplyAdd(sum, left[i], right[j])));

  // Only the last stage can be ragged, and it goes first. If the loop had to mask what it fetches,
  // compilers would do that at once, and so wait for memory.
  const last = stop.sub(start).sub(1).and(-depth).add(start);
  for (const stage of stages) stage.store(stage.fetch(last, true));
  // The last round fetches a stage that is never used, so any whole one does.
  const lastWhole = job.depth.sub(depth);
  const limit = k.shared(lastWhole.dtype, 1, "limit");
  k.when(k.thread.eq(0), () => limit.set(0, lastWhole));
  const held = stages.map((stage) =>
    stage.fetch(start.min(lastWhole)).map((vector) => vector.map((x) => k.variable(x, "held"))),
  );
  // Each product comes after a barrier, but takes factors from before it, so it never waits for them.
  k.loop({ start, stop, step: depth }, (from) => {
    k.barrier();
    load(first, 0);
    multiply(second);
    load(second, shape.k);
    k.barrier();
    stages.forEach((stage, axis) =>
      stage.store(held[axis].map((vector) => vector.map((x) => x.get()))),
    );
    // Reading the limit here keeps the fetches after the stores. Moved ahead of them, they would need
    // other registers, and copying from those would wait for memory.
    const next = from.add(depth).min(limit.get(0));
    for (const [axis, stage] of stages.entries())
      stage.fetch(next).forEach((vector, i) => vector.forEach((x, j) => held[axis][i][j].set(x)));
    multiply(first);
  });
  multiply(second);
  return handOut(
    k,
    tiling,
    { shared, subgroup, corner: corner.map((at, axis) => at.add(origin[axis])) },
    sums,
  );
}
