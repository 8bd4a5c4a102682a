// Cuts a list of problems into runs: stretches that one launch can take, given a table of offsets.
import { viewOf } from "../../api/arguments.js";
import { INTERNALS, type GpuArray } from "../../api/array.js";
import { extent } from "../../layout/overlap.js";
import { range, sameShape } from "../../layout/shape.js";
import { contiguous, inMemoryOrder, type Layout } from "../../layout/strides.js";

/** One operand of each problem in a run: views that differ from the first in their offset alone. */
export interface Series {
  readonly first: GpuArray;
  readonly shifts: readonly number[];
}

export interface Run {
  readonly inputs: readonly Series[];
  readonly out: Series;
}

/** A problem's inputs, and then its output. */
export type Problem = readonly GpuArray[];

const isAlike = (a: GpuArray, b: GpuArray): boolean =>
  a[INTERNALS].allocation === b[INTERNALS].allocation &&
  sameShape(a.shape, b.shape) &&
  sameShape(a.strides, b.strides);

/** Whether a layout meets a copy of itself `shift` further on. `axes` are in memory order. */
function meetsItself(layout: Layout, axes: readonly number[], shift: number): boolean {
  if (axes.length === 0) return shift === 0;
  const [axis, ...inner] = axes;
  const { shape, strides } = layout;
  const [most, stride] = [shape[axis] - 1, Math.abs(strides[axis])];
  const reach = inner.reduce((sum, own) => sum + (shape[own] - 1) * Math.abs(strides[own]), 0);
  const last = Math.min(most, Math.floor((shift + reach) / stride));
  for (let steps = Math.max(-most, Math.ceil((shift - reach) / stride)); steps <= last; steps++) {
    if (meetsItself(layout, inner, shift - steps * stride)) return true;
  }
  return false;
}

/** Whether two of the views share some elements but not all. Interleaved views share none. */
function overlapsInPart({ first, shifts }: Series): boolean {
  const axes = inMemoryOrder(
    first,
    range(first.ndim).filter((axis) => first.shape[axis] > 1),
  );
  const [low, high] = extent(first);
  const sorted = Float64Array.from(new Set(shifts)).sort();
  return sorted.some((shift, i) => {
    for (let j = i + 1; j < sorted.length && sorted[j] - shift <= high - low; j++) {
      if (meetsItself(first, axes, sorted[j] - shift)) return true;
    }
    return false;
  });
}

function runOf(problems: readonly Problem[]): Run {
  const series = problems[0].map((first, i) => ({
    first,
    shifts: problems.map((problem) => problem[i].offset - first.offset),
  }));
  return { inputs: series.slice(0, -1), out: series[series.length - 1] };
}

/** The runs, in list order. Outputs that overlap in part have a run each, to keep their order. */
export function runsOf(problems: readonly Problem[]): Run[] {
  const stretches: Problem[][] = [];
  for (const problem of problems) {
    const last = stretches.at(-1);
    if (last?.[0].every((operand, i) => isAlike(operand, problem[i]))) last.push(problem);
    else stretches.push([problem]);
  }
  return stretches.flatMap((stretch) => {
    const run = runOf(stretch);
    return overlapsInPart(run.out) ? stretch.map((problem) => runOf([problem])) : [run];
  });
}

type Span = [low: number, high: number];

function spanOf({ first, shifts }: Series): Span {
  const [low, high] = extent(first);
  return [
    low + shifts.reduce((a, b) => Math.min(a, b)),
    high + shifts.reduce((a, b) => Math.max(a, b)),
  ];
}

/** A function that gives a series as it is, or on a copy of its memory if `runs` could change that. */
export function protectingFrom(routine: string, runs: readonly Run[]): (series: Series) => Series {
  const written = new Map<object, Span>();
  for (const { out } of runs) {
    const { allocation } = out.first[INTERNALS];
    const [low, high] = spanOf(out);
    const known = written.get(allocation) ?? [low, high];
    written.set(allocation, [Math.min(low, known[0]), Math.max(high, known[1])]);
  }
  return (series) => {
    const { first, shifts } = series;
    const target = written.get(first[INTERNALS].allocation);
    if (!target || first.size === 0) return series;
    const [low, high] = spanOf(series);
    if (high < target[0] || target[1] < low) return series;
    const copy = viewOf(routine, first, { ...contiguous([high - low + 1]), offset: low }).copy();
    const { shape, strides, offset } = first;
    return { first: viewOf(routine, copy, { shape, strides, offset: offset - low }), shifts };
  };
}
