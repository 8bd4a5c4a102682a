// Hands a fusion to the engine that fits it.
import { isGpuArray, type GpuArray } from "../api/array.js";
import type { Planner, Work } from "../api/context.js";
import { keyedBy, Positions, ScalarArgument, type Input } from "../api/launch.js";
import type { Fold } from "../kernels/fold.js";
import { apartFrom, mapInto, type Compute } from "../kernels/map.js";
import { layoutOf, withLayout } from "../kernels/operands.js";
import { isSkinny, pairwiseInto } from "../kernels/pairwise.js";
import { reduceInto } from "../kernels/reduce.js";
import { coincide } from "../layout/overlap.js";
import { range, type Shape } from "../layout/shape.js";
import { pickAxes } from "../layout/strides.js";
import type { Allocation } from "../runtime/memory.js";
import type { Origin } from "../runtime/planner.js";
import { allocationOf, arraysIn, isReduction } from "./computation.js";
import { accumulatorsOf, jointFold } from "./folds.js";
import { foldsIn, frontierOf, Values, type Formula, type Reference } from "./formula.js";
import type { Evaluation, Fusion, Read } from "./fusion.js";
import { layoutAt, type Place } from "./mapping.js";
import { launchRows } from "./rows.js";

const isLoad = (reference: Reference): reference is number => typeof reference === "number";

export class FusedWork implements Work {
  /** In the program's order. */
  readonly evaluations: readonly Evaluation[];
  readonly #loads: readonly Read[];
  readonly #formula: Formula;

  constructor(private readonly fusion: Fusion) {
    const evaluations = (this.evaluations = fusion.evaluations.toReversed());
    const loads = new Map<Read, number>();
    const numbers = new Map(evaluations.map((evaluation, i) => [evaluation, i]));
    const outputOf = ({ evaluation, output }: NonNullable<Read["source"]>): Reference => [
      numbers.get(evaluation) as number,
      output,
    ];
    const refer = (read: Read): Reference => {
      if (read.source) return outputOf(read.source);
      if (!loads.has(read)) loads.set(read, loads.size);
      return loads.get(read) as number;
    };
    const terms = evaluations.map(
      ({ computation: { rule, outputs, isPlainSum }, inputs, extras }) => ({
        rule,
        inputs: inputs.map(refer),
        extras: extras.map(refer),
        dtypes: outputs.map(({ input }) => input.dtype),
        isPlainSum,
      }),
    );
    this.#formula = { terms, results: fusion.stores.map(outputOf) };
    this.#loads = [...loads.keys()];
  }

  /** Of each allocation that it writes. Late errors pass only from its sources. */
  origins(): Map<Allocation, Origin> {
    const origins = new Map<Allocation, Origin>();
    for (const [i, { array }] of this.fusion.stores.entries()) {
      const tables: unknown[] = [];
      const loads = frontierOf(
        this.#formula,
        [this.#formula.results[i]],
        ({ inputs, extras }, term) => {
          tables.push(this.evaluations[term].computation.tables);
          return [...inputs, ...extras];
        },
      );
      const arrays = arraysIn([
        loads.filter(isLoad).map((load) => this.#loads[load].input),
        tables,
      ]);
      const allocation = allocationOf(array);
      const { sources = [], replaces = 0 } = origins.get(allocation) ?? {};
      origins.set(allocation, {
        sources: [...new Set([...sources, ...arrays.map(allocationOf)])],
        replaces: Math.max(replaces, array.size),
      });
    }
    return origins;
  }

  launch(planner: Planner): void {
    const { fusion } = this;
    const { stores, evaluations } = fusion;
    const folds = evaluations.filter(({ computation }) => isReduction(computation));
    const isPerRow = stores.map(({ place }) => fusion.isPerRow(place));
    if (folds.length === 0 && !isPerRow.includes(true)) return this.#launchMap(planner);
    const isNested = evaluations.some(({ inputs, extras }) =>
      [...inputs, ...extras].some(
        ({ source, isForElements }) => isForElements && source && folds.includes(source.evaluation),
      ),
    );
    if (folds.length === 0 || isNested || isPerRow.includes(false)) this.#launchRows(planner);
    else this.#launchReduction(planner);
  }

  #view<T extends Input>(planner: Planner, input: T, place: Place, shape: Shape): T {
    return withLayout(planner, input, layoutAt(place, shape));
  }

  #inputs(planner: Planner, loads: readonly number[], shape: Shape): Input[] {
    return loads.map((i) => this.#view(planner, this.#loads[i].input, this.#loads[i].place, shape));
  }

  #outputs(planner: Planner, shape: Shape): GpuArray[] {
    return this.fusion.stores.map(({ array, place }) => this.#view(planner, array, place, shape));
  }

  #launchMap(planner: Planner): void {
    const formula = this.#formula;
    const { shape, hasTables } = this.fusion;
    const compute: Compute<unknown> = (loaded, tables) => {
      const values = new Values(formula, (i) => loaded[i], {
        tables: tables as unknown[] | undefined,
      });
      return formula.results.map((result) => values.get(result));
    };
    const tables = hasTables
      ? this.evaluations.map(({ computation }) => computation.tables)
      : undefined;
    const inputs = this.#inputs(planner, range(this.#loads.length), shape);
    mapInto(planner, keyedBy(formula, compute), inputs, this.#outputs(planner, shape), tables);
  }

  #launchRows(planner: Planner): void {
    const { fusion } = this;
    const { shape, kept, stores } = fusion;
    const outputs = this.#outputs(planner, shape);
    const inputs = this.#inputs(planner, range(this.#loads.length), shape).map((input) => {
      // Each element has one thread, but what belongs to the whole row is read by all of them.
      const isOwn = (output: GpuArray, i: number): boolean =>
        !fusion.isPerRow(stores[i].place) && coincide(layoutOf(input), output);
      return apartFrom(
        planner,
        input,
        outputs.filter((output, i) => !isOwn(output, i)),
      );
    });
    const overAllAxes = <T extends Input>(
      input: T,
    ): { input: T; layout: ReturnType<typeof layoutAt> } => ({
      input,
      layout: layoutAt(layoutOf(input), shape),
    });
    launchRows(planner, {
      formula: this.#formula,
      inputs: inputs.map(overAllAxes),
      outputs: outputs.map(overAllAxes),
      keptRank: kept.length,
      cost: this.evaluations.reduce((sum, { computation }) => sum + computation.cost, 0),
    });
  }

  #launchReduction(planner: Planner): void {
    const formula = this.#formula;
    const { shape, kept, rowRank } = this.fusion;
    const folds = foldsIn(formula);
    const rules = folds.map(({ rule }) => rule);
    const folded = folds.flatMap(({ term }) => formula.terms[term].inputs);
    // As the tile kernel takes them: an array that is the same along the last kept axis, others, scalars.
    const rankOf = ({ input, place }: Read): number =>
      isGpuArray(input) ? Number(Boolean(place.strides[kept.length - 1])) : 2;
    const before = frontierOf(formula, folded, ({ inputs }) => inputs)
      .filter(isLoad)
      .sort((a, b) => rankOf(this.#loads[a]) - rankOf(this.#loads[b]));
    const after = frontierOf(formula, formula.results, ({ rule, inputs, extras }) =>
      "fold" in rule ? extras : inputs,
    ).filter(isLoad);

    const map: Fold["map"] = (loaded) => {
      const values = new Values(formula, (i) => loaded[before.indexOf(i)]);
      return folds.flatMap(({ term }) => values.mapped(term));
    };
    const finish: Fold["finish"] = (joint, { count, extras }) => {
      const values = new Values(formula, (i) => extras[after.indexOf(i)]);
      accumulatorsOf(rules, joint).forEach((own, i) => values.finish(folds[i].term, own, count));
      return formula.results.map((result) => values.get(result));
    };
    const fold = jointFold(rules, [formula, before], { map, finish }, rowRank === 1);
    const inputs = this.#inputs(planner, before, shape);
    const job = {
      outputs: this.#outputs(planner, kept),
      extras: this.#inputs(planner, after, kept),
    };
    const rows = rowRank === 1 && rules.length === 1 ? rowsAmong(planner, inputs) : undefined;
    const isAsItWas = folded.every(isLoad) && inputs.length === 2;
    const product = isAsItWas ? rules[0].fold.product : undefined;
    if (rows) return pairwiseInto(planner, { ...fold, product }, { ...job, ...rows });
    // Scalars alone would not say how many elements there are.
    const extent = before.some((i) => !(this.#loads[i].input instanceof ScalarArgument))
      ? []
      : [new Positions(layoutAt({ strides: [], offset: 0 }, shape))];
    reduceInto(
      planner,
      fold,
      { ...job, inputs: [...inputs, ...extent] },
      range(shape.length).slice(kept.length),
    );
  }
}

/** The two batches of rows and the scalars, if the inputs are all their pairs and a tile suits those. */
function rowsAmong(
  planner: Planner,
  [left, right, ...scalars]: readonly Input[],
): { inputs: [GpuArray, GpuArray]; scalars: ScalarArgument[] } | undefined {
  if (!isGpuArray(left) || !isGpuArray(right) || left.ndim < 3) return undefined;
  if (!scalars.every((input) => input instanceof ScalarArgument)) return undefined;
  const [row, column, depth] = range(left.ndim).slice(-3);
  if (left.strides[column] !== 0 || right.strides[row] !== 0) return undefined;
  if (isSkinny(left.shape[row], left.shape[column])) return undefined;
  const without = (x: GpuArray, axis: number): GpuArray =>
    withLayout(planner, x, pickAxes(x, range(depth + 1).toSpliced(axis, 1)));
  return {
    inputs: [without(left, column), without(right, row)],
    scalars,
  };
}
