// Reductions in which no input varies with both the result and the term, as in a sum over all pairs
// of points. Each thread holds a few results' own values in registers, while the terms' values
// stream past through shared memory.
import { isGpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import type { Input, Template, Traced } from "../api/launch.js";
import type { Builder } from "../ir/builder.js";
import { asData, Tensor, unravel } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { WAVE } from "../layout/access.js";
import { ceilDiv, floorToPowerOfTwo, range, sizeOf, type Shape } from "../layout/shape.js";
import type { Layout } from "../layout/strides.js";
import { Accumulator, finished, heldBytes, type Fold, type FoldDTypes, type Sink } from "./fold.js";

/** About how many instructions a thread should spend on each term that it loads, and on each turn of its loop. */
const WORK_FOR_A_TERM = 384;
const WORK_FOR_A_TURN = 1024;
const MOST_HELD = 8;

/** Each thread folds this many terms of a stage. */
const TERMS_EACH = 32;

interface Args {
  /** With the kept axes, and then the one that is reduced. */
  readonly input: readonly Input[];
  readonly sink: Sink;
  /** The lengths of the kept axes, with the last counted in blocks; and that one's own length. */
  readonly kept: Shape;
  readonly results: number;
  readonly terms: number;
  /** Each split takes `chunk` of the terms. */
  readonly splits: number;
  readonly chunk: number;
}

interface Spec {
  readonly fold: Fold;
  readonly dtypes: FoldDTypes;
  readonly isStreamed: readonly boolean[];
  /** The results that each thread holds, and the threads that share each of them. */
  readonly held: number;
  readonly lanes: number;
  readonly unroll: number;
}

/** Folds one split's terms into each of `rows`. Each stage is summed apart, which bounds the rounding error. */
function foldStages(
  k: Builder,
  { input, results, terms, chunk }: Traced<Args>,
  { fold, dtypes, isStreamed, lanes, unroll }: Spec,
  { batch, rows, split, lane }: { batch: Value[]; rows: Value[]; split: Value; lane: Value },
): Accumulator[] {
  const length = lanes * TERMS_EACH;
  const start = (): Accumulator[] => rows.map(() => new Accumulator(fold, dtypes.accumulator));
  const asElement = (x: Value): Value => (x.isIndex ? asData(x) : x);
  const own = rows.map((row) =>
    input.map((source, i) =>
      isStreamed[i] ? undefined : asElement(source.at(...batch, row.min(results.sub(1)))),
    ),
  );
  const stages = input.map((source, i) =>
    isStreamed[i] && source instanceof Tensor ? k.shared(source.dtype, length, "stage") : undefined,
  );

  const totals = start();
  const stop = split.add(1).mul(chunk).min(terms);
  k.loop({ start: split.mul(chunk), stop, step: length }, (first) => {
    const count = stop.sub(first).min(length).astype("int32");
    const termAt = (i: number, slot: Value): Value => input[i].at(...batch, 0, first.add(slot));
    k.loop({ start: k.thread, stop: count, step: k.groupSize }, (slot) =>
      stages.forEach((stage, i) => stage?.set(slot, termAt(i, slot))),
    );
    k.barrier();
    const parts = start();
    const addTerm = (slot: Value): void => {
      const streamed = input.map(
        (_, i) => stages[i]?.get(slot) ?? (isStreamed[i] ? asData(termAt(i, slot)) : undefined),
      );
      parts.forEach((part, r) =>
        part.add(streamed.map((value, i) => (value ?? own[r][i]) as Value)),
      );
    };
    // A turn takes neighbouring terms, which compilers load as one.
    const whole = count.and(-unroll);
    k.loop({ start: lane.mul(unroll), stop: whole, step: lanes * unroll }, (slot) =>
      range(unroll).forEach((j) => addTerm(slot.add(j))),
    );
    if (unroll > 1) k.loop({ start: whole.add(lane), stop: count, step: lanes }, addTerm);
    totals.forEach((total, r) => total.absorb(parts[r].get()));
    k.barrier();
  });
  return totals;
}

export const pairsTemplate: Template<Args, Spec> = {
  name: "pairs",
  fills: true,
  body(k, args, spec) {
    const { sink, kept, results, splits } = args;
    const { fold, dtypes, held, lanes } = spec;
    const slots = k.groupSize / lanes;
    const block = slots * held;
    const [lane, slot] = [k.thread.quot(slots), k.thread.rem(slots)];
    const place = unravel(k.group, [...kept, splits]);
    const [batch, split] = [place.slice(0, -2), place[place.length - 1]];
    const firstRow = place[place.length - 2].mul(block);
    const rows = range(held).map((r) => firstRow.add(slot).add(r * slots));
    const totals = foldStages(k, args, spec, { batch, rows, split, lane });

    // Merging in a loop takes one copy of a dear fold's code, where a tree would take dozens.
    const cells = dtypes.accumulator.map((dtype) => k.shared(dtype, lanes * block, "partial"));
    for (const [r, total] of totals.entries())
      total.get().forEach((value, i) =>
        cells[i].set(
          lane
            .mul(block)
            .add(slot)
            .add(r * slots),
          value,
        ),
      );
    k.barrier();
    k.loop(
      {
        start: k.thread,
        stop: results.sub(firstRow).min(block).astype("int32"),
        step: k.groupSize,
      },
      (row) => {
        const merged = new Accumulator(fold, dtypes.accumulator);
        k.loop({ start: row, stop: lanes * block, step: block }, (at) =>
          merged.absorb(cells.map((cell) => cell.get(at))),
        );
        const at = [...batch, firstRow.add(row)];
        const values = finished(fold, sink, merged.get(), at);
        sink.output.forEach((tensor, i) =>
          tensor.set(sink.isPartial ? [...at, split] : at, values[i]),
        );
      },
    );
  },
};

/** All of a launch but its arrays. */
export interface PairsShape {
  readonly args: Omit<Args, "input" | "sink">;
  readonly spec: Spec;
  readonly groups: number;
}

/** How to launch a reduction as one over pairs, if it is that. The layouts have the kept axes first. */
export function pairsShapeFor(
  { profile, info }: Planner,
  fold: Fold,
  dtypes: FoldDTypes,
  inputs: readonly Input[],
  layouts: readonly Layout[],
  keptRank: number,
): PairsShape | undefined {
  const { groupSize, fillingGroups, longestChain, longestUnroll } = profile;
  const { shape } = layouts[0];
  const [results, terms] = shape.slice(keptRank - 1);
  if (shape.length > keptRank + 1 || results < WAVE || terms < 2 * TERMS_EACH) return undefined;
  const isStreamed = layouts.map(({ strides }) => strides[keptRank] !== 0);
  const streamed = inputs.filter((_, i) => isStreamed[i]).filter(isGpuArray);
  const isCrossed = layouts.some(({ strides }, i) => isStreamed[i] && strides[keptRank - 1] !== 0);
  if (isCrossed || streamed.length === 0) return undefined;

  const lanes = Math.max(1, groupSize / WAVE);
  const length = lanes * TERMS_EACH;
  const spare = info.limits.maxSharedBytes - length * heldBytes(streamed.map(({ dtype }) => dtype));
  const room = spare / (groupSize * heldBytes(dtypes.accumulator));
  if (room < 1) return undefined;
  const held = floorToPowerOfTwo(
    Math.max(1, Math.min(WORK_FOR_A_TERM / dtypes.cost, MOST_HELD, room, results / WAVE)),
  );
  const unroll = floorToPowerOfTwo(
    Math.max(1, Math.min(4, longestUnroll, WORK_FOR_A_TURN / (held * dtypes.cost))),
  );
  const kept = [...shape.slice(0, keptRank - 1), ceilDiv(results, (groupSize / lanes) * held)];
  const stages = ceilDiv(terms, length);
  // Many groups even out the cores' work, as long as each has enough stages to repay its start.
  const splitsFor = (groups: number, fewestStages: number): number =>
    Math.floor(Math.min(groups / sizeOf(kept), stages / fewestStages));
  const toFill = Math.max(splitsFor(2 * fillingGroups, 2), splitsFor(16 * fillingGroups, 32));
  const stagesEach = ceilDiv(stages, Math.max(1, toFill, ceilDiv(stages, longestChain)));
  const splits = ceilDiv(stages, stagesEach);
  return {
    args: { kept, results, terms, splits, chunk: stagesEach * length },
    spec: { fold, dtypes, isStreamed, held, lanes, unroll },
    groups: sizeOf(kept) * splits,
  };
}
