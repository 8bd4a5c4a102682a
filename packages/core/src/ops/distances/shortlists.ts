// Lists of the best candidates so far, sorted best first. No two candidates rank equal, so what the
// lists end up with does not depend on how the work was shared out.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { ScalarArgument, type Template, type Traced } from "../../api/launch.js";
import { isInexact, type DType } from "../../dtype/dtypes.js";
import { isNan } from "../../ir/maths/bits.js";
import { unravel } from "../../ir/tensor.js";
import type { Value, ValueLike } from "../../ir/value.js";
import { bisect } from "../../kernels/bisect.js";
import { worst, type Extreme } from "../../kernels/extremes.js";
import { mapInto, passThrough } from "../../kernels/map.js";
import { ceilDiv, range, sizeOf, type Shape } from "../../layout/shape.js";

/** The values and the indices of candidates, each shaped `[rows, lanes, length]`. */
export type Shortlists = readonly GpuArray[];

/** A value and an index. */
type Candidate = readonly Value[];

/** The columns that a lane looks at in one step. Rows of candidates are aligned and padded to it. */
export const RUN = 8;

/** NaN comes last, and the lower index first among equals. */
function precedes(best: Extreme, [a, i]: Candidate, [b, j]: Candidate): Value {
  const isFirst = i.lt(j);
  const byValue = (best === "min" ? a.lt(b) : a.gt(b)).or(a.eq(b).and(isFirst));
  return byValue.or(isNan(b).and(isNan(a).not().or(isFirst)));
}

/** One list, as a kernel sees it. */
class Shortlist {
  readonly length: Value;

  constructor(
    private readonly tensors: Traced<Shortlists>,
    private readonly coordinates: readonly Value[],
  ) {
    this.length = tensors[0].length(-1);
  }

  get(rank: ValueLike): Candidate {
    return this.tensors.map((tensor) => tensor.at(...this.coordinates, rank));
  }

  set(rank: ValueLike, candidate: Candidate): void {
    this.tensors.forEach((tensor, i) => tensor.set([...this.coordinates, rank], candidate[i]));
  }
}

/** A matrix whose columns have indices from `firstIndex`. The first `skipped` were offered before. */
export interface Offer {
  readonly candidates: GpuArray;
  readonly firstIndex: number;
  readonly skipped: number;
}

interface OfferArgs extends Offer {
  readonly lists: Shortlists;
  /** None, or the best candidates seen before, whose last a newcomer must also beat. */
  readonly rivals: Shortlists;
}

/** Each thread owns a list. Once that has warmed up, nearly every run fails against its last entry. */
const offerTemplate: Template<OfferArgs, Extreme> = {
  name: "offer",
  body(k, { lists, rivals, candidates, firstIndex, skipped }, best) {
    const [rows, lanes, columns] = [lists[0].length(0), lists[0].length(1), candidates.length(1)];
    const [row, lane] = unravel(k.globalThread, [rows, lanes]);
    const indexOf = (column: Value): Value => column.add(firstIndex).astype(lists[1].dtype);
    k.when(row.lt(rows), () => {
      const list = new Shortlist(lists, [row, lane]);
      const last = list.length.sub(1);
      const rival = rivals.map((part) => part.at(row, 0, part.length(-1).sub(1)));
      const bar = (rivals.length > 0 ? rival : list.get(last)).map((x) => k.variable(x, "bar"));
      const qualifies = (candidate: Candidate): Value =>
        precedes(
          best,
          candidate,
          bar.map((part) => part.get()),
        );

      const raiseBar = (): void => {
        const own = list.get(last);
        k.when(qualifies(own), () => own.forEach((part, i) => bar[i].set(part)));
      };

      const insert = (candidate: Candidate): void => {
        const hole = k.variable(last, "hole");
        k.loop(last, (_, exit) => {
          const rank = hole.get();
          const ahead = list.get(rank.sub(1));
          k.when(precedes(best, ahead, candidate), exit);
          list.set(rank, ahead);
          hole.set(rank.sub(1));
        });
        list.set(hole.get(), candidate);
        raiseBar();
      };
      raiseBar();

      k.loop({ start: lane.mul(RUN), stop: columns, step: lanes.mul(RUN) }, (start) => {
        const run = candidates.loadRun(candidates.locate([row, start]), RUN, 1, "vector");
        // Padding may raise a false alarm, which the closer look ignores.
        const alarms = run.map((value, i) => qualifies([value, indexOf(start.add(i))]));
        k.when(
          alarms.reduce((a, b) => a.or(b)),
          () => {
            k.loop({ start: start.max(skipped), stop: start.add(RUN).min(columns) }, (column) => {
              const candidate = [candidates.at(row, column), indexOf(column)];
              k.when(qualifies(candidate), () => insert(candidate));
            });
          },
        );
      });
    });
  },
};

/** Each thread finds the entry of one rank, by bisecting how many of those before it are `left`'s. */
const mergeTemplate: Template<Record<"left" | "right" | "merged", Shortlists>, Extreme> = {
  name: "merge",
  fills: true,
  body(k, { left, right, merged }, best) {
    const lengths = range(3).map((axis) => merged[0].length(axis));
    const [row, lane, rank] = unravel(k.globalThread, lengths);
    k.when(row.lt(lengths[0]), () => {
      const [a, b, out] = [left, right, merged].map((lists) => new Shortlist(lists, [row, lane]));
      const i = bisect(rank.sub(b.length).max(0), rank.min(a.length), (taken) =>
        precedes(best, b.get(rank.sub(taken).sub(1)), a.get(taken)).not(),
      );
      const j = rank.sub(i);
      const [first, second] = [a.get(i.min(a.length.sub(1))), b.get(j.min(b.length.sub(1)))];
      const isRight = i.ge(a.length).or(j.lt(b.length).and(precedes(best, second, first)));
      out.set(
        rank,
        first.map((part, p) => isRight.select(second[p], part)),
      );
    });
  },
};

/** Keeps the `k` best of each row. */
export class Selection {
  constructor(
    private readonly planner: Planner,
    private readonly best: Extreme,
    private readonly k: number,
    private readonly dtypes: readonly [value: DType, index: DType],
  ) {}

  /** Lists full of blanks, which every candidate precedes. Their lanes must be a power of two. */
  blank(shape: Shape): Shortlists {
    const [value, index] = this.dtypes;
    const blank = [isInexact(value) ? NaN : worst(this.best, value), worst("min", index)];
    const lists = this.#allocate(shape);
    mapInto(
      this.planner,
      passThrough,
      blank.map((part) => new ScalarArgument(part)),
      lists,
    );
    return lists;
  }

  /** Deals the columns out to the lanes. */
  offer(lists: Shortlists, offer: Offer, kept?: Shortlists): void {
    const rivals = kept?.[0].shape[2] === this.k ? kept : [];
    const args = { ...offer, lists, rivals };
    this.#launch(offerTemplate, args, lists[0].shape.slice(0, 2));
  }

  /** The best of two sets of lists, lane by lane. */
  merge(left: Shortlists, right: Shortlists): Shortlists {
    const [rows, lanes, length] = left[0].shape;
    const merged = this.#allocate([rows, lanes, Math.min(length + right[0].shape[2], this.k)]);
    this.#launch(mergeTemplate, { left, right, merged }, merged[0].shape);
    return merged;
  }

  /** The best of each row's lanes, in one lane. */
  mergeLanes(lists: Shortlists): Shortlists {
    if (lists[0].shape[1] === 1) return lists;
    const [even, odd] = ["::2", "1::2"].map((lanes) => lists.map((part) => part.slice(":", lanes)));
    return this.mergeLanes(this.merge(even, odd));
  }

  #allocate(shape: Shape): Shortlists {
    return this.dtypes.map((dtype) => this.planner.allocate(shape, dtype));
  }

  #launch<Args>(template: Template<Args, Extreme>, args: Args, threads: Shape): void {
    const groups = ceilDiv(sizeOf(threads), this.planner.profile.groupSize);
    this.planner.launch(template, { args, spec: this.best, groups });
  }
}
