// Maps and reductions in the one form that fusion works with.
import { INTERNALS, isGpuArray, type GpuArray } from "../api/array.js";
import type { Planner, Work } from "../api/context.js";
import { FaultLogArgument, type Input } from "../api/launch.js";
import type { DType } from "../dtype/dtypes.js";
import { costOf } from "../ir/cost.js";
import { dtypesOf, type Fold } from "../kernels/fold.js";
import { MapWork, type Compute } from "../kernels/map.js";
import { spread } from "../kernels/operands.js";
import { PairwiseWork } from "../kernels/pairwise.js";
import { probe, settleScalars, stepsTo } from "../kernels/probe.js";
import { footprint, ReduceWork } from "../kernels/reduce.js";
import { mayOverlapItself } from "../layout/overlap.js";
import { range, sizeOf, type Shape } from "../layout/shape.js";
import { inMemoryOrder, pickAxes, type Layout } from "../layout/strides.js";
import type { Allocation } from "../runtime/memory.js";
import { leavesIn } from "../runtime/signature.js";

export const allocationOf = (array: GpuArray): Allocation =>
  array[INTERNALS].allocation as Allocation;

/** An input or output under another layout than its own. */
export interface Operand<T extends Input = Input> {
  readonly input: T;
  readonly layout: Layout;
}

export interface MapRule {
  readonly compute: Compute<unknown>;
}

export interface FoldRule {
  readonly fold: Fold;
  readonly accumulator: readonly DType[];
}

/** No axis has length 1, and each kind goes from the longest stride to the shortest. */
export interface Computation {
  readonly operation: string;
  /** What does it alone, unless it is a rewriting of that. */
  readonly work: Work | undefined;
  readonly rule: MapRule | FoldRule;
  /** The axes of its outputs, and those that it folds. */
  readonly kept: Shape;
  readonly reduced: Shape;
  /** Over both kinds of axes. */
  readonly inputs: readonly Operand[];
  /** Over the kept axes: what a fold's `finish` takes, and the results. */
  readonly extras: readonly Operand[];
  readonly outputs: readonly Operand<GpuArray>[];
  /** What a map takes whole, and reads wherever it likes. */
  readonly tables: unknown;
  /** About how many instructions each element takes. */
  readonly cost: number;
  /** Whether it only adds its inputs up, so that a product before it need not be rounded. */
  readonly isPlainSum: boolean;
  /** Whether it is the tile kernel's, which reads its inputs from memory. */
  readonly isTiled: boolean;
  /** Whether neighbours in memory lie along a reduced axis. */
  readonly isRowwise: boolean;
}

/** A map that reads tables cannot be traced without them. */
const COST_WITH_TABLES = 40;

export const arraysOf = (operands: readonly Operand[]): Operand<GpuArray>[] =>
  operands.filter((operand): operand is Operand<GpuArray> => isGpuArray(operand.input));

export const arraysIn = (tables: unknown): GpuArray[] =>
  (leavesIn(tables) as unknown[]).filter(isGpuArray);

const longAxes = (layout: Layout, axes: readonly number[]): number[] =>
  inMemoryOrder(
    layout,
    axes.filter((axis) => layout.shape[axis] > 1),
  );

/** The layout of the operand that takes up the most memory, which decides the order of a walk. */
function largestOf(operands: readonly Operand[]): Layout {
  const sizes = operands.map(({ input, layout }) => (isGpuArray(input) ? footprint(layout) : -1));
  return operands[sizes.indexOf(Math.max(...sizes))].layout;
}

/** Whether neighbours in memory lie along the last axis, and that is a reduced one. */
export function isAlongRows(inputs: readonly Operand[], keptRank: number): boolean {
  const largest = largestOf(inputs);
  const rank = largest.shape.length;
  return rank > keptRank && inMemoryOrder(largest, range(rank)).at(-1) === rank - 1;
}

function mapCost(planner: Planner, { compute, inputs, extras }: MapWork): number {
  if (extras !== undefined) return COST_WITH_TABLES;
  return probe(planner, ["cost", compute], inputs, (values) =>
    costOf(stepsTo(() => compute(settleScalars(values), undefined))),
  );
}

function ofMap(planner: Planner, operation: string, work: MapWork): Computation | undefined {
  const { compute, inputs, outputs, extras: tables } = work;
  if (leavesIn(tables).some((leaf) => leaf instanceof FaultLogArgument)) return undefined;
  const { shape, ndim } = outputs[0];
  const axes = longAxes(outputs[0], range(ndim));
  const operandOf = <T extends Input>(input: T): Operand<T> => ({
    input,
    layout: pickAxes(spread(planner, input, shape), axes),
  });
  return {
    operation,
    work,
    rule: { compute },
    kept: axes.map((axis) => shape[axis]),
    reduced: [],
    inputs: inputs.map(operandOf),
    extras: [],
    outputs: outputs.map(operandOf),
    tables,
    cost: mapCost(planner, work),
    isPlainSum: false,
    isTiled: false,
    isRowwise: false,
  };
}

function ofReduction(
  planner: Planner,
  operation: string,
  work: ReduceWork,
): Computation | undefined {
  const { fold, job, shape, axes } = work;
  if (sizeOf(shape) === 0) return undefined;
  const layouts = job.inputs.map((input) => spread(planner, input, shape));
  const largest = largestOf(job.inputs.map((input, i) => ({ input, layout: layouts[i] })));
  const [first] = job.outputs;
  const order = longAxes(first, range(first.ndim));
  const others = range(shape.length).filter((axis) => !axes.includes(axis));
  const [kept, reduced] = [order.map((axis) => others[axis]), longAxes(largest, axes)];
  const resultOf = <T extends Input>(input: T): Operand<T> => ({
    input,
    layout: pickAxes(spread(planner, input, first.shape), order),
  });
  const dtypes = dtypesOf(planner, fold, job.inputs, job.extras);
  const { cost } = dtypes;
  const inputs = job.inputs.map((input, i) => ({
    input,
    layout: pickAxes(layouts[i], [...kept, ...reduced]),
  }));
  return {
    operation,
    work,
    rule: { fold, accumulator: dtypes.accumulator },
    kept: kept.map((axis) => shape[axis]),
    reduced: reduced.map((axis) => shape[axis]),
    inputs,
    extras: job.extras.map(resultOf),
    outputs: job.outputs.map(resultOf),
    tables: undefined,
    cost,
    // The one instruction is the fold's own step.
    isPlainSum: cost === 1,
    isTiled: work instanceof PairwiseWork,
    isRowwise: isAlongRows(inputs, kept.length),
  };
}

/** Undefined for work that must run as it is. */
export function computationOf(
  planner: Planner,
  operation: string,
  work: Work,
): Computation | undefined {
  const computation =
    work instanceof MapWork
      ? ofMap(planner, operation, work)
      : ofReduction(planner, operation, work as ReduceWork);
  return computation?.outputs.some(({ layout }) => mayOverlapItself(layout))
    ? undefined
    : computation;
}

export const isReduction = ({ rule }: Computation): boolean => "fold" in rule;
