import {
  checkArray,
  checkFlag,
  checkInteger,
  checkOptions,
  results,
  run,
} from "../../api/arguments.js";
import type { DTypeOption, GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Results } from "../../api/inference.js";
import type { ScalarArgument } from "../../api/launch.js";
import { checkDType, isInexact, type DType } from "../../dtype/dtypes.js";
import type { Promote, SumOf } from "../../dtype/inference.js";
import { promoteAll, workingOf } from "../../dtype/promotion.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { sameShape } from "../../layout/shape.js";
import { countDType } from "../indexing/bincount.js";
import { isList } from "../indexing/host-lists.js";
import { countKeys } from "../indexing/scatter.js";
import { sum } from "../reductions/sums.js";
import { keysOfBins } from "./binning.js";
import { checkedCopy, checkEdges, checkReal, edgeDTypeFor, uploadEdges } from "./edges.js";
import type { Edges } from "./edges.js";
import { endsOf, evenEdges, type Range } from "./even-bins.js";

type Bins = number | Edges;

export interface HistogramOptions<
  B,
  R,
  W extends DType,
  Dense extends boolean,
  T extends DType,
> extends DTypeOption<T> {
  /** How many bins of one width, 10 by default, or the rising edges of any bins. */
  readonly bins?: B;
  /** What a number of bins cover. By default it is the range of the finite elements. */
  readonly range?: R;
  /** What each element adds to its bin, in place of 1. */
  readonly weights?: GpuArray<W>;
  /** Whether to divide each count by the total and by the size of its bin, so they integrate to 1. */
  readonly density?: Dense;
}

type EdgesOf<D extends DType, B> = B extends GpuArray<infer E> ? E : Promote<D, "float32">;

type BinsAlong<B, Axis extends 0 | 1> = B extends readonly [Bins, Bins] ? B[Axis] : B;

type CountsOf<T extends DType, Dense extends boolean, E extends DType> = Dense extends true
  ? Promote<Promote<T, "float32">, E>
  : T;

/** The bins along one axis. Their edges are returned in `dtype`. */
interface Binning {
  readonly bins: number | GpuArray;
  readonly ends?: readonly ScalarArgument[];
  readonly dtype: DType;
}

/** Its inputs are a count, the total, and then the bin's two edges along each axis. */
const perUnit: Compute<DType> = ([count, total, ...edges], dtype) => {
  let density = count.astype(dtype).div(total);
  for (let i = 0; i < edges.length; i += 2) {
    const exact = isInexact(edges[i].dtype) ? dtype : "uint64";
    density = density.div(edges[i + 1].astype(exact).sub(edges[i].astype(exact)));
  }
  return [density];
};

function densityOf(planner: Planner, counts: GpuArray, edges: readonly GpuArray[]): GpuArray {
  const dtypes = [counts, ...edges].map(({ dtype }) => dtype);
  const dtype = promoteAll(planner.operation, ["float32", ...dtypes]);
  const sides = edges.flatMap((line, axis) =>
    [":-1", "1:"].map((side) => line.slice(side, ...edges.slice(axis + 1).map(() => null))),
  );
  const density = planner.allocate(counts.shape, dtype);
  mapInto(planner, perUnit, [counts, sum(counts, { dtype }), ...sides], [density], dtype);
  return density;
}

/** The counts, and then the edges along each axis. */
function planHistogram(
  planner: Planner,
  inputs: readonly GpuArray[],
  given: readonly Binning[],
  weights: GpuArray | undefined,
  isDensity: boolean,
  dtype: DType | undefined,
): GpuArray[] {
  const axes = given.map(({ bins, ends }, axis) =>
    typeof bins === "number"
      ? { edges: evenEdges(planner, inputs[axis], bins, ends), isEven: true }
      : { edges: checkedCopy(planner, bins, "rising"), isEven: false },
  );
  const edges = axes.map((axis) => axis.edges);
  const shape = edges.map(({ size }) => size - 1);
  const own = countDType(planner, inputs[0], weights, dtype);
  const summedIn = isDensity ? workingOf(own) : own;
  const counts = countKeys(planner, keysOfBins(inputs, axes), weights, shape, summedIn);
  const returned = edges.map((line, axis) => {
    if (line.dtype === given[axis].dtype) return line;
    const converted = planner.allocate(line.shape, given[axis].dtype);
    mapInto(planner, passThrough, [line], [converted]);
    return converted;
  });
  return [isDensity ? densityOf(planner, counts, edges) : counts, ...returned];
}

function binningOf(
  operation: string,
  x: GpuArray,
  bins: unknown,
  range?: Range,
  listed?: GpuArray,
): Binning {
  const dtype = edgeDTypeFor(x);
  if (typeof bins !== "object") {
    const ends = range === undefined ? undefined : endsOf(operation, x, range);
    return { bins: checkInteger(operation, "bins", bins, 1), ends, dtype };
  }
  const edges = listed ?? checkEdges(operation, bins);
  if (edges.size >= 2) return { bins: edges, dtype: listed ? dtype : edges.dtype };
  throw new ArgumentError(`${operation}: bins needs at least 2 edges, not ${edges.size}.`);
}

const OPTIONS = ["bins", "range", "weights", "density", "dtype"] as const;

function checkBeside(operation: string, name: string, { shape }: GpuArray, x: GpuArray): void {
  if (sameShape(shape, x.shape)) return;
  throw new ShapeError(
    `${operation}: ${name} has shape ${show(shape)}, but x has ${show(x.shape)}.`,
  );
}

function countAlong(
  operation: string,
  inputs: readonly GpuArray[],
  binnings: readonly Binning[],
  { weights, density = false, dtype }: HistogramOptions<unknown, unknown, DType, boolean, DType>,
): GpuArray[] {
  if (weights !== undefined)
    checkBeside(operation, "weights", checkArray(operation, "weights", weights), inputs[0]);
  if (dtype !== undefined) checkDType(operation, dtype);
  const isDensity = checkFlag(operation, "density", density);
  return run(operation, planHistogram, inputs, binnings, weights, isDensity, dtype);
}

/**
 * How many elements of `x` lie in each bin, or the sum of their `weights`. A bin holds its lower
 * edge, and the last holds both. NaN and elements beyond the edges are left out.
 */
export function histogram<
  D extends DType,
  B extends Bins = number,
  W extends DType = "bool",
  Dense extends boolean = false,
  T extends DType = SumOf<W>,
>(
  x: GpuArray<D>,
  options?: HistogramOptions<B, Range, W, Dense, T>,
): Results<{
  counts: GpuArray<CountsOf<NoInfer<T>, Dense, EdgesOf<D, B>>>;
  edges: GpuArray<EdgesOf<D, B>>;
}> {
  const name = "histogram";
  const { bins = 10, range, ...rest } = checkOptions(name, options, OPTIONS);
  using listed = uploadEdges(name, checkReal(name, "x", x), bins, "rising");
  const [counts, edges] = countAlong(name, [x], [binningOf(name, x, bins, range, listed)], rest);
  return results({ counts, edges }) as never;
}

/**
 * As {@link histogram}, for the points at `x` and `y`, with a row for each bin of `x`. A list of two
 * `bins` has those of each axis, and other `bins` serve both. `range` lists one for each axis.
 */
export function histogram2d<
  X extends DType,
  Y extends DType,
  const B extends Bins | readonly [Bins, Bins] = number,
  W extends DType = "bool",
  Dense extends boolean = false,
  T extends DType = SumOf<W>,
>(
  x: GpuArray<X>,
  y: GpuArray<Y>,
  options?: HistogramOptions<B, readonly [Range | undefined, Range | undefined], W, Dense, T>,
): Results<{
  counts: GpuArray<
    CountsOf<NoInfer<T>, Dense, Promote<EdgesOf<X, BinsAlong<B, 0>>, EdgesOf<Y, BinsAlong<B, 1>>>>
  >;
  xEdges: GpuArray<EdgesOf<X, BinsAlong<B, 0>>>;
  yEdges: GpuArray<EdgesOf<Y, BinsAlong<B, 1>>>;
}> {
  const name = "histogram2d";
  const {
    bins = 10,
    range = [undefined, undefined],
    ...rest
  } = checkOptions(name, options, OPTIONS);
  checkBeside(name, "y", checkReal(name, "y", y), checkReal(name, "x", x));
  if (!Array.isArray(range) || range.length !== 2)
    throw new ArgumentError(`${name}: range must list one for each axis, not ${show(range)}.`);
  const each = bins as ArrayLike<unknown>;
  const [xBins, yBins] = isList(bins) && each.length === 2 ? Array.from(each) : [bins, bins];
  using xListed = uploadEdges(name, x, xBins, "rising");
  using yListed = uploadEdges(name, y, yBins, "rising");
  const binnings = [
    binningOf(name, x, xBins, range[0], xListed),
    binningOf(name, y, yBins, range[1], yListed),
  ];
  const [counts, xEdges, yEdges] = countAlong(name, [x, y], binnings, rest);
  return results({ counts, xEdges, yEdges }) as never;
}
