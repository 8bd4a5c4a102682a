// What the reduction and pairwise engines compute, and how their kernels finish.
import type { GpuArray, Precision } from "../api/array.js";
import type { Planner } from "../api/context.js";
import type { Input, Traced } from "../api/launch.js";
import { isInexact, itemSize, type DType } from "../dtype/dtypes.js";
import { toDType } from "../ir/coerce.js";
import { contracting, variable, type Variable } from "../ir/control.js";
import { costOf } from "../ir/cost.js";
import { asData } from "../ir/tensor.js";
import { trace } from "../ir/trace.js";
import type { Value, ValueLike } from "../ir/value.js";
import type { Shape } from "../layout/shape.js";
import { noteResult, probe, settledFor, unknownValue } from "./probe.js";

/** What `Fold.finish` knows beside the accumulator. */
export interface Totals {
  /** How many elements were folded. */
  readonly count: Value;
  /** An element of each of the engine's `extras`, which broadcast against the results. */
  readonly extras: readonly Value[];
}

/**
 * A reduction in the engines' terms. Programs are keyed by its functions, so those must be made
 * once. Accumulators are tuples, whose dtypes are those that `map` returns.
 */
export interface Fold {
  readonly map: (values: Value[]) => Value[];
  readonly identity: (dtypes: readonly DType[]) => readonly ValueLike[];
  /** Must be associative and commute. */
  readonly combine: (a: Value[], b: Value[]) => Value[];
  /**
   * A cheaper `combine` for when `b` comes from further along the reduced axis than `a`. Only for
   * folds over one axis, since several are walked in whichever order suits memory.
   */
  readonly append?: (a: Value[], b: Value[]) => Value[];
  readonly finish: (accumulator: Value[], totals: Totals) => Value[];
  /**
   * Whether float32 results are float16 ones where that is the inputs' only inexact dtype. They are
   * rounded only as they are stored, so a wider output gets all their digits.
   */
  readonly narrows?: boolean;
  /** Set if it only sums the products of two inputs, which tensor cores can do at this precision. */
  readonly product?: Precision;
}

export interface FoldDTypes {
  readonly inputs: readonly DType[];
  readonly accumulator: readonly DType[];
  readonly results: readonly DType[];
  /** Roughly how many instructions fold in one element of each input. */
  readonly cost: number;
}

export function dtypesOf(
  planner: Planner,
  fold: Fold,
  inputs: readonly Input[],
  extras: readonly Input[] = [],
): FoldDTypes {
  return probe(planner, ["dtypes", fold, inputs.length], [...inputs, ...extras], (standIns) => {
    const values = settledFor(fold.map, standIns.slice(0, inputs.length));
    const dtypes = values.map(({ dtype }) => dtype);
    let accumulator: DType[] = [];
    const step = trace().emitter.block(() => {
      const mapped = fold.map(values);
      accumulator = mapped.map(noteResult);
      fold.combine(accumulator.map(unknownValue), mapped);
    });
    const totals = { count: unknownValue("int32"), extras: standIns.slice(inputs.length) };
    const inexact = dtypes.filter(isInexact);
    const isHalf = fold.narrows && inexact.length > 0 && inexact.every((own) => own === "float16");
    const results = fold
      .finish(accumulator.map(unknownValue), totals)
      .map(noteResult)
      .map((dtype) => (isHalf && dtype === "float32" ? "float16" : dtype));
    return { inputs: dtypes, accumulator, results, cost: costOf(step) || 1 };
  });
}

/** The room that a tuple takes in registers or shared memory, where narrow dtypes are widened. */
export const heldBytes = (dtypes: readonly DType[]): number =>
  dtypes.reduce((sum, dtype) => sum + Math.max(4, itemSize(dtype)), 0);

/** One thread's running result. */
export class Accumulator {
  readonly #variables: Variable[];

  constructor(
    private readonly fold: Fold,
    dtypes: readonly DType[],
  ) {
    const identity = fold.identity(dtypes);
    this.#variables = dtypes.map((dtype, i) => variable(toDType(identity[i], dtype), "total"));
  }

  get(): Value[] {
    return this.#variables.map((total) => total.get());
  }

  /** Folds in one element of each input, for each of `rows`. They meet in a tree first. */
  add(...rows: Value[][]): void {
    const { map, append: combine = this.fold.combine } = this.fold;
    const tree = (some: Value[][]): Value[] => {
      if (some.length === 1) return map(settledFor(map, some[0]));
      return combine(tree(some.slice(0, some.length / 2)), tree(some.slice(some.length / 2)));
    };
    const next = contracting(() => combine(this.get(), tree(rows)));
    this.#set(next);
  }

  /** Folds in what another accumulator has. */
  absorb(other: Value[]): void {
    this.#set(this.fold.combine(this.get(), other));
  }

  #set(values: readonly Value[]): void {
    this.#variables.forEach((total, i) => total.set(values[i]));
  }
}

/**
 * Where a kernel's accumulators go: through `finish` into the results or, when the work was split,
 * as they are into arrays with one more axis, for the splits.
 */
export interface Sink {
  readonly output: readonly GpuArray[];
  readonly extra: readonly Input[];
  readonly count: number;
  readonly isPartial: boolean;
}

/** What to store in each of a sink's outputs for the result at `coordinates`. */
export function finished(
  fold: Fold,
  sink: Traced<Sink>,
  accumulator: Value[],
  coordinates: readonly Value[],
): Value[] {
  if (sink.isPartial) return accumulator;
  const extras = sink.extra.map((source) => source.at(...coordinates));
  return fold.finish(accumulator, { count: asData(sink.count), extras });
}

/** A sink for the accumulators of `splits` parts of the work on results of `shape`. */
export function partialSink(
  planner: Planner,
  dtypes: FoldDTypes,
  shape: Shape,
  splits: number,
  splitsAre: "inner" | "outer",
): Sink {
  const output = dtypes.accumulator.map((dtype) => {
    if (splitsAre === "inner") return planner.allocate([...shape, splits], dtype);
    return planner
      .allocate([splits, ...shape], dtype)
      .transpose([...shape.map((_, i) => i + 1), 0]);
  });
  return { output, extra: [], count: 0, isPartial: true };
}
