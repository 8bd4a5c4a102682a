// The eigenvectors of diag(d) + ρ·z·zᵀ, by Gu and Eisenstat's method. LAPACK deflates equal poles and
// tiny weights, which makes sizes depend on the data. Here each is moved by under ε instead, and the
// method stays stable because every difference is still known to full relative accuracy.
import { copysign, reciprocal, sqrt, type Value } from "@gpuarray/core";
import { precisionOf } from "../dtypes.js";
import { squaredSize } from "./scalars.js";
import { teamKernel } from "./team-kernel.js";
import type { Matrix, Team } from "./team.js";

/** The columns of `poles`, which ascend. */
const [POSITION, WEIGHT] = [0, 1];

/** How far pole `i` lies beyond pole `j`. Neighbours count as at least ε / n apart. */
function gap(poles: Matrix, i: Value, j: Value): Value {
  const least = reciprocal(poles.rows.astype(poles.dtype)).mul(precisionOf(poles.dtype).epsilon);
  return poles
    .get(i, POSITION)
    .sub(poles.get(j, POSITION))
    .add(i.sub(j).astype(poles.dtype).mul(least));
}

/** Each root is kept as the nearer of its two poles, and its offset from there. */
const ROOTS = { poles: "read", origins: "read", offsets: "read" } as const;

/** A group takes each pole or root, and its threads share out the sums over the others. */
const ownIndex = ({ k }: Team): Value => k.x.group.astype("int32");

/** `ends` has the rows of two halves' eigenvectors, and `tear` is the element that joined the halves. */
export const sortPoles = teamKernel(
  "sort poles",
  { values: "read", ends: "read", tear: "read", poles: "readwrite", ranks: "readwrite" },
  (team, { values, ends, tear, poles, ranks }) => {
    const { dtype, rows: n } = values;
    const [j, half, seam] = [ownIndex(team), ends.columns, ends.rows.shr(1)];
    const least = reciprocal(sqrt(n.astype(dtype))).mul(precisionOf(dtype).epsilon / 4);
    const own = values.get(j, 0);
    const rank = team.sum([0, n], "int32", (i) => {
      const other = values.get(i, 0);
      return other.lt(own).or(other.eq(own).and(i.lt(j)));
    });
    team.each([0, 1], () => {
      const isFirst = j.lt(half);
      const end = ends.get(seam.sub(isFirst), isFirst.select(j, j.sub(half))).mul(Math.SQRT1_2);
      const weight = isFirst.or(tear.get(0, 0).ge(0)).select(end, end.neg());
      poles.set(rank, POSITION, own);
      poles.set(rank, WEIGHT, copysign(weight.abs().max(least), weight));
      ranks.set(j, 0, rank);
    });
  },
);

/** Bisects the exponent of each offset, and then its digits. That cannot fail to converge. */
export const findRoots = teamKernel(
  "find roots",
  { poles: "read", tear: "read", origins: "readwrite", offsets: "readwrite", values: "readwrite" },
  (team, { poles, tear, origins, offsets, values }) => {
    const { k } = team;
    const { dtype, rows: n } = poles;
    const { epsilon, leastExponent } = precisionOf(dtype);
    const rho = tear
      .get(0, 0)
      .abs()
      .mul(2)
      .max(epsilon / 4);
    const term = (origin: Value, offset: Value) => (j: Value) => {
      const weight = poles.get(j, WEIGHT);
      return weight.mul(weight.div(gap(poles, j, origin).sub(offset)));
    };
    const start = reciprocal(rho);
    const secular = (origin: Value, offset: Value): Value =>
      start.add(team.sum([0, n], dtype, term(origin, offset)));

    const i = ownIndex(team);
    const next = i.add(1).min(n.sub(1));
    const isLast = next.eq(i);
    const reach = isLast.select(rho.mul(2), gap(poles, next, i).mul(0.5));
    const isLeft = isLast.or(secular(i, reach).ge(0));
    const [origin, side] = [isLeft.select(i, next), isLeft.select(1, -1).astype(dtype)];
    // No offset is as small as this, and no weight over it overflows.
    const [near, far] = [k.variable(2 ** (leastExponent + 6), dtype), k.variable(reach)];
    k.loop(Math.ceil(Math.log2(-leastExponent / epsilon)) + 2, () => {
      const [low, high] = [near.get(), far.get()];
      const middle = high.gt(low.mul(2)).select(sqrt(low).mul(sqrt(high)), low.add(high).mul(0.5));
      k.when(
        secular(origin, middle.mul(side)).mul(side).lt(0),
        () => near.set(middle),
        () => far.set(middle),
      );
    });
    team.each([0, 1], () => {
      const offset = far.get().mul(side);
      const [below, above] = [i, next].map((at) => poles.get(at, POSITION));
      const value = poles.get(origin, POSITION).add(offset).max(below);
      origins.set(i, 0, origin);
      offsets.set(i, 0, offset);
      values.set(i, 0, isLast.select(value, value.min(above)));
    });
  },
);

/** Löwner's formula: but for a common factor, the weights for which the computed roots are exact. */
export const refitWeights = teamKernel(
  "refit weights",
  { ...ROOTS, weights: "readwrite" },
  (team, { poles, origins, offsets, weights }) => {
    const [i, last] = [ownIndex(team), poles.rows.sub(1)];
    const toRoot = (j: Value): Value => gap(poles, origins.get(j, 0), i).add(offsets.get(j, 0));
    const [product] = team.fold(
      [0, last],
      [team.k.constant(1, poles.dtype)],
      (j) => [toRoot(j).div(gap(poles, j.add(j.ge(i)), i))],
      ([x], [y]) => [x.mul(y)],
    );
    const size = sqrt(toRoot(last).mul(product));
    team.each([0, 1], () => weights.set(i, 0, copysign(size, poles.get(i, WEIGHT))));
  },
);

/** The eigenvectors of some roots from `first` on, with their rows in the order from before the sort. */
export const secularVectors = teamKernel(
  "secular vectors",
  { ...ROOTS, weights: "read", ranks: "read", vectors: "readwrite", first: "int32" },
  (team, { poles, origins, offsets, weights, ranks, vectors, first }) => {
    const j = ownIndex(team);
    const [origin, offset] = [origins, offsets].map((own) => own.get(first.add(j), 0));
    // With the offset as a factor, no element is larger than its weight.
    const element = (i: Value): Value =>
      weights.get(i, 0).mul(offset.div(gap(poles, i, origin).sub(offset)));
    const rows = [0, poles.rows] as const;
    const scale = reciprocal(sqrt(team.sum(rows, poles.dtype, (i) => squaredSize(element(i)))));
    team.each(rows, (i) => vectors.set(i, j, element(ranks.get(i, 0)).mul(scale)));
  },
);
