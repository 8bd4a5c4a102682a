// Many small copies, several to a launch. One each would spend nearly all the time launching.
import { viewOf } from "../api/arguments.js";
import { INTERNALS, type GpuArray } from "../api/array.js";
import { asOneStep, type Planner } from "../api/context.js";
import type { Template } from "../api/launch.js";
import { unravel } from "../ir/tensor.js";
import { collapse, type Layout } from "../layout/strides.js";
import { mapInto, passThrough } from "./map.js";

/** Two arrays of one shape that do not overlap. */
export interface Copy {
  readonly from: GpuArray;
  readonly to: GpuArray;
}

/** A longer copy is worth a launch of its own. */
const LONGEST_SHORT = 4096;
/** The kernel has a branch for each copy, so this bounds its time to compile. */
const LARGEST_BATCH = 32;
/** Two offsets, four strides, two lengths and a reciprocal, with 64-bit positions. */
const ARGUMENT_BYTES_EACH = 80;

/** Each group copies one matrix. */
const copiesTemplate: Template<readonly Copy[]> = {
  name: "copies",
  body(k, copies) {
    for (const [i, { from, to }] of copies.entries()) {
      k.when(k.group.eq(i), () => {
        const lengths = [to.length(0), to.length(1)];
        k.loop({ start: k.thread, stop: lengths[0].mul(lengths[1]), step: k.groupSize }, (flat) => {
          const at = unravel(flat, lengths);
          to.set(at, from.at(...at));
        });
      });
    }
  },
};

const asMatrix = ({ shape, strides, offset }: Layout): Layout =>
  shape.length === 1
    ? { shape: [1, ...shape], strides: [0, ...strides], offset }
    : { shape, strides, offset };

function groupBy<T>(items: readonly T[], keyOf: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  }
  return [...groups.values()];
}

/** Takes as many whole batches out of `copies` as it holds. */
function takeBatches(copies: Copy[], size: number): Copy[][] {
  const batches: Copy[][] = [];
  while (copies.length >= size) batches.push(copies.splice(-size));
  return batches;
}

/**
 * Batches whose sources all share one allocation, or share none. Any other pattern of aliasing, like
 * any other size of batch, would be a program of its own.
 */
function inBatches(copies: readonly Copy[], size: number): { batches: Copy[][]; rest: Copy[] } {
  const families = groupBy(copies, ({ from }) => from[INTERNALS].allocation);
  const related = families.flatMap((family) => takeBatches(family, size));
  const ranked = families.flatMap((family) => family.map((copy, rank) => ({ copy, rank })));
  const rounds = groupBy(ranked, ({ rank }) => rank).map((round) => round.map(({ copy }) => copy));
  const unrelated = rounds.flatMap((round) => takeBatches(round, size));
  return { batches: [...related, ...unrelated], rest: rounds.flat() };
}

/** Launches what makes up whole batches, and gives the rest. */
function launchBatches(planner: Planner, copies: readonly Copy[], size: number): Copy[] {
  const { batches, rest } = inBatches(copies, size);
  for (const args of batches)
    planner.launch(copiesTemplate, { args, spec: undefined, groups: size });
  return rest;
}

/** Does the copies in any order, converting dtypes. All their targets lie in one allocation. */
export const copyAll = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  copies: readonly Copy[],
): void {
  const { maxBuffers, maxArgumentBytes } = planner.info.limits;
  const roomFor = Math.floor(maxArgumentBytes / ARGUMENT_BYTES_EACH) - 1;
  const size = Math.max(1, Math.min(LARGEST_BATCH, maxBuffers - 1, roomFor));
  const short: Copy[] = [];
  const single: Copy[] = [];
  for (const copy of copies.filter(({ to }) => to.size > 0)) {
    const layouts = collapse([copy.from, copy.to]);
    if (copies.length < size || copy.to.size > LONGEST_SHORT || layouts[0].shape.length > 2) {
      single.push(copy);
      continue;
    }
    const [from, to] = [copy.from, copy.to].map((x, i) =>
      viewOf(planner.operation, x, asMatrix(layouts[i])),
    );
    short.push({ from, to });
  }
  const rest = groupBy(short, ({ from }) => from.dtype).flatMap((some) =>
    launchBatches(planner, some, size),
  );
  for (const { from, to } of [...single, ...rest]) mapInto(planner, passThrough, [from], [to]);
});
