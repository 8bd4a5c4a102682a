// The metrics as their definitions state them.
import type { DType, Metric } from "../../../index.js";
import { broadcastShape, HostArray, range } from "../../host-array.js";
import { magnitude, minus, type Element } from "../../numbers.js";
import { measureOf, total } from "../reductions/properties.js";

export type Name = Extract<Metric, string>;

type Definition = (x: Element[], y: Element[]) => number;

const EPS = 0.3125;

const each = (x: Element[], y: Element[], term: (a: number, b: number) => number): number[] =>
  x.map((a, i) => term(Number(a), Number(y[i])));

const gaps = (x: Element[], y: Element[]): number[] => x.map((a, i) => magnitude(minus(a, y[i])));

const dot: Definition = (x, y) => total(each(x, y, (a, b) => a * b));

const cosineSimilarity: Definition = (x, y) => dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y));

const DEFINITIONS: Readonly<Record<Name, Definition>> = {
  manhattan: (x, y) => total(gaps(x, y)),
  euclidean: (x, y) => Math.hypot(...gaps(x, y)),
  sqeuclidean: (x, y) => total(gaps(x, y).map((gap) => gap ** 2)),
  chebyshev: (x, y) => Math.max(0, ...gaps(x, y)),
  dot,
  cosineSimilarity,
  cosine: (x, y) => 1 - cosineSimilarity(x, y),
  hamming: (x, y) => gaps(x, y).filter((gap) => gap !== 0).length / x.length,
  jaccard(x, y) {
    if ([...x, ...y].some((weight) => Number(weight) < 0)) return NaN;
    const [least, most] = [Math.min, Math.max].map((pick) => total(each(x, y, pick)));
    return least === most ? 0 : 1 - least / most;
  },
  unequalCount: (x, y) =>
    gaps(x, y).filter((gap, i) => gap > EPS * Math.max(1, magnitude(x[i]), magnitude(y[i]))).length,
};

export const NAMES = Object.keys(DEFINITIONS) as Name[];

export const optionsFor = (metric: Name): { metric: Name; eps?: number } =>
  metric === "unequalCount" ? { metric, eps: EPS } : { metric };

const dtypeOf = (metric: Name, input: DType): DType =>
  metric === "unequalCount" ? "int32" : measureOf(input);

/** The distances between broadcast arrays, over some axes. */
export function distancesAlong(
  metric: Name,
  x: HostArray,
  y: HostArray,
  axes: number[],
): HostArray<number> {
  const shape = broadcastShape([x.shape, y.shape]);
  const [left, right] = [x, y].map((side) =>
    HostArray.from(side.dtype, shape, (...at) => side.at(...at)),
  );
  const positions = new HostArray("int32", shape, range(left.values.length));
  return positions.reduce(dtypeOf(metric, x.dtype), axes, (some) =>
    DEFINITIONS[metric](
      some.map((i) => left.values[i]),
      some.map((i) => right.values[i]),
    ),
  );
}

/** The distances between all pairs of rows, in broadcast batches. */
export function distancesBetween(metric: Name, x: HostArray, y: HostArray): HostArray<number> {
  const batch = broadcastShape([x, y].map(({ shape }) => shape.slice(0, -2)));
  const [[m, depth], [n]] = [x, y].map(({ shape }) => shape.slice(-2));
  return HostArray.from(dtypeOf(metric, x.dtype), [...batch, m, n], (...at) => {
    const [left, right] = [x, y].map((side, s) =>
      range(depth).map((p) => side.at(...at.slice(0, -2), at[batch.length + s], p)),
    );
    return DEFINITIONS[metric](left, right);
  });
}
