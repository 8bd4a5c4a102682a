// Cuts a list of problems into runs: stretches that one launch can take, given a table of offsets.
import { viewOf } from "../../api/arguments.js";
import { INTERNALS, type GpuArray } from "../../api/array.js";
import { extent } from "../../layout/overlap.js";
import { range, sameShape } from "../../layout/shape.js";
import { contiguous, inMemoryOrder, type Layout } from "../../layout/strides.js";
import { activeTracer } from "../../runtime/tracer.js";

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
  // A table hides which views a launch touches, and `grad` must see each.
  if (activeTracer()?.tape) return problems.map((problem) => runOf([problem]));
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

function spansOf({ first, shifts }: Series): Span[] {
  const [low, high] = extent(first);
  return shifts.map((shift) => [low + shift, high + shift]);
}

/** The same positions, as spans that are in order and do not meet. */
function merged(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const [low, high] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && low <= last[1] + 1) last[1] = Math.max(last[1], high);
    else result.push([low, high]);
  }
  return result;
}

/** Whether a span meets any of some merged ones. */
function meets(spans: readonly Span[], [low, high]: Span): boolean {
  let [start, stop] = [0, spans.length];
  while (start < stop) {
    const middle = (start + stop) >>> 1;
    if (spans[middle][1] < low) start = middle + 1;
    else stop = middle;
  }
  return start < spans.length && spans[start][0] <= high;
}

/** A function that gives a series as it is, or on a copy of its memory if `runs` could change that. */
export function protectingFrom(routine: string, runs: readonly Run[]): (series: Series) => Series {
  const outputs = new Map<object, Series[]>();
  for (const { out } of runs) {
    const { allocation } = out.first[INTERNALS];
    const known = outputs.get(allocation);
    if (known) known.push(out);
    else outputs.set(allocation, [out]);
  }
  const written = new Map([...outputs].map(([key, all]) => [key, merged(all.flatMap(spansOf))]));
  return (series) => {
    const { first, shifts } = series;
    const targets = written.get(first[INTERNALS].allocation);
    if (!targets || first.size === 0) return series;
    const spans = merged(spansOf(series));
    if (!spans.some((span) => meets(targets, span))) return series;
    const [low, high] = [spans[0][0], spans[spans.length - 1][1]];
    const copy = viewOf(routine, first, { ...contiguous([high - low + 1]), offset: low }).copy();
    const { shape, strides, offset } = first;
    return { first: viewOf(routine, copy, { shape, strides, offset: offset - low }), shifts };
  };
}
