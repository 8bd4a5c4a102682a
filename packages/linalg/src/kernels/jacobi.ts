// Jacobi's methods for small matrices, which must be finite and scaled to about 1.
import { hypot, reciprocal, sqrt, type Value } from "@gpuarray/core";
import { precisionOf, realOf } from "../dtypes.js";
import { conjugate, realPart, squaredSize } from "./scalars.js";
import { teamKernel } from "./team-kernel.js";
import type { Matrix, Span, Team } from "./team.js";

/** LAPACK's bound. Most matrices take under ten. */
const MOST_SWEEPS = 30;

type Pair = readonly [p: Value, q: Value];

const evenLength = (n: Value): Value => n.add(n.and(1));

/** One round of a tournament, in which each of an even number of columns meets one other. */
interface Round {
  readonly pairs: Span;
  readonly pairAt: (at: Value) => Pair;
  readonly goOn: () => void;
}

/** Plays tournaments until one has no rotation. Gives whether that never happened. */
function sweep(team: Team, columns: Value, play: (round: Round) => void): Value {
  const last = columns.sub(1);
  const wrapped = (i: Value): Value => i.ge(last).select(i.sub(last), i);
  return team.iterate(MOST_SWEEPS, (goOn) =>
    team.steps([0, last], (round) => {
      const pairAt = (at: Value): Pair => [
        wrapped(round.add(at)),
        at.eq(0).select(last, wrapped(round.add(last).sub(at))),
      ];
      play({ pairs: [0, columns.shr(1)], pairAt, goOn });
      team.sync();
    }),
  );
}

/** A sine s, with s / (1 + c) for its cosine c. */
type Rotation = readonly [sine: Value, halfTangent: Value];

/** The smaller rotation that makes [[a, g], [conj(g), b]] diagonal. */
function rotationFor(a: Value, b: Value, g: Value): Rotation {
  const half = b.sub(a).mul(0.5);
  const size = half.abs().add(hypot(half, g.abs()));
  const tangent = g.mul(reciprocal(half.lt(0).select(size.neg(), size)));
  const secant = sqrt(squaredSize(tangent).add(1));
  return [tangent.mul(reciprocal(secant)), tangent.mul(reciprocal(secant.add(1)))];
}

/** Rutishauser's form, in which a cosine that rounds to 1 does not stretch the pair. */
const rotated = ({ k }: Team, [x, y]: Value[], [sine, halfTangent]: Rotation): Value[] => [
  k.mulAdd(conjugate(sine).neg(), k.mulAdd(halfTangent, x, y), x),
  k.mulAdd(sine, k.mulAdd(conjugate(halfTangent).neg(), y, x), y),
];

function rotateColumns(team: Team, a: Matrix, pair: Pair, rotation: Rotation): void {
  team.rows([0, a.rows], (i) => {
    const before = pair.map((j) => a.get(i, j));
    rotated(team, before, rotation).forEach((x, at) => a.set(i, pair[at], x));
  });
}

/** `element` inside the sides of `like`, and zeros beyond them, which no rotation touches. */
function padded(team: Team, like: Matrix, rows: Value, element: Matrix["get"]): Matrix {
  const a = team.matrix(like.dtype, rows, evenLength(like.columns));
  team.cells(a.rows, a.columns, (i, j) =>
    team.k.when(
      i.lt(like.rows).and(j.lt(like.columns)),
      () => a.set(i, j, element(i, j)),
      () => a.set(i, j, 0),
    ),
  );
  team.sync();
  return a;
}

const identityFor = (team: Team, like: Matrix): Matrix =>
  padded(team, like, like.columns, (i, j) => team.index(i).eq(j));

/** Stores each key, and its column of each matrix, in the order of the keys. */
function storeInOrder(
  team: Team,
  keyOf: (j: Value) => Value,
  isBefore: (a: Value, b: Value) => Value,
  values: Matrix,
  copies: readonly (readonly [from: Matrix, to: Matrix])[],
): void {
  team.each([0, values.rows], (j) => {
    const [key, rank] = [keyOf(j), team.k.variable(0, "int32")];
    team.steps([0, values.rows], (i) => {
      const other = keyOf(i);
      rank.set(rank.get().add(isBefore(other, key).or(other.eq(key).and(i.lt(j)))));
    });
    values.set(rank.get(), 0, key);
    for (const [from, to] of copies)
      team.steps([0, to.rows], (i) => to.set(i, rank.get(), from.get(i, j)));
  });
}

const OUTPUTS = { values: "readwrite", vectors: "readwrite", failed: "readwrite" } as const;

/** Rotates a Hermitian matrix from both sides until it is diagonal. The values ascend. */
export const diagonalize = teamKernel(
  "jacobi eigh",
  { matrix: "read", ...OUTPUTS },
  (team, { matrix, values, vectors, failed }) => {
    const { k } = team;
    const { epsilon } = precisionOf(matrix.dtype);
    const a = padded(team, matrix, evenLength(matrix.rows), matrix.get);
    const v = identityFor(team, matrix);
    const rotations = [0, 1].map(() => team.matrix(a.dtype, a.rows, 1));
    const rotationAt = (at: Value): Rotation => [rotations[0].get(at, 0), rotations[1].get(at, 0)];
    const diagonal = (i: Value): Value => realPart(a.get(i, i));

    /** Rotates from both sides the four elements that two pairs share. */
    function rotateBlock(rows: Pair, columns: Pair, [left, right]: Rotation[], isOwn: Value): void {
      const [upper, lower] = rows.map((i) =>
        rotated(
          team,
          columns.map((j) => a.get(i, j)),
          right,
        ),
      );
      columns.forEach((j, c) =>
        rotated(team, [upper[c], lower[c]], [conjugate(left[0]), conjugate(left[1])]).forEach(
          (x, r) =>
            // What rounding leaves of a pair's own element would never be small beside a small diagonal.
            a.set(rows[r], j, r === c ? x : isOwn.select(0, x)),
        ),
      );
    }

    const hasFailed = sweep(team, a.columns, ({ pairs, pairAt, goOn }) => {
      team.each(pairs, (at) => {
        const [p, q] = pairAt(at);
        const [x, y, g] = [diagonal(p), diagonal(q), a.get(p, q)];
        const least = x
          .mul(y)
          .abs()
          .add(epsilon ** 2)
          .mul(epsilon ** 2 / 4);
        rotations.forEach((own) => own.set(at, 0, 0));
        k.when(squaredSize(g).gt(least), () => {
          rotationFor(x, y, g).forEach((part, i) => rotations[i].set(at, 0, part));
          goOn();
        });
      });
      team.sync();
      team.columns(pairs, (at) => {
        const [columns, right] = [pairAt(at), rotationAt(at)];
        k.when(right[0].ne(0), () => rotateColumns(team, v, columns, right));
        team.rows(pairs, (other) => {
          const left = rotationAt(other);
          k.when(left[0].ne(0).or(right[0].ne(0)), () =>
            rotateBlock(pairAt(other), columns, [left, right], other.eq(at)),
          );
        });
      });
    });
    storeInOrder(team, diagonal, (x, y) => x.lt(y), values, [[v, vectors]]);
    team.each([0, 1], () => failed.set(0, 0, hasFailed));
  },
);

/** Rotates the columns of a tall matrix, in place, until they are orthogonal. Their lengths descend. */
export const orthogonalize = teamKernel(
  "jacobi svd",
  { matrix: "readwrite", ...OUTPUTS },
  (team, { matrix, values, vectors, failed }) => {
    const { k } = team;
    const { dtype, rows } = matrix;
    const [real, { epsilon }] = [realOf(dtype), precisionOf(dtype)];
    const [a, v] = [padded(team, matrix, rows, matrix.get), identityFor(team, matrix)];
    const tolerance = sqrt(rows.astype(real)).mul(epsilon);

    const hasFailed = sweep(team, a.columns, ({ pairs, pairAt, goOn }) => {
      const products = (at: Value) => (i: Value) => {
        const [x, y] = pairAt(at).map((column) => a.get(i, column));
        return [squaredSize(x), squaredSize(y), conjugate(x).mul(y)];
      };
      team.sumColumns(
        { rows: [0, rows], columns: pairs },
        [real, real, dtype],
        products,
        (at, [x, y, g]) => {
          const isSkew = g.abs().gt(sqrt(x).mul(sqrt(y)).mul(tolerance));
          k.when(isSkew.and(x.min(y).gt(epsilon ** 4)), () => {
            const rotation = rotationFor(x, y, g);
            for (const own of [a, v]) rotateColumns(team, own, pairAt(at), rotation);
            goOn();
          });
        },
      );
    });
    const lengths = team.matrix(real, values.rows, 1);
    team.each([0, values.rows], (j) => {
      const square = team.dot([0, rows], k.constant(0, dtype), (i) => [
        conjugate(a.get(i, j)),
        a.get(i, j),
      ]);
      lengths.set(j, 0, sqrt(realPart(square)));
    });
    team.sync();
    storeInOrder(
      team,
      (j) => lengths.get(j, 0),
      (x, y) => x.gt(y),
      values,
      [
        [a, matrix],
        [v, vectors],
      ],
    );
    team.each([0, 1], () => failed.set(0, 0, hasFailed));
  },
);
