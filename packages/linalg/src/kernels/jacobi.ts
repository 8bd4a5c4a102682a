// Jacobi's methods for small matrices, which must be finite and scaled to about 1.
import { hypot, reciprocal, sqrt, type Value } from "@gpuarray/core";
import { precisionOf, realOf } from "../dtypes.js";
import { conjugate, realPart, squaredSize } from "./scalars.js";
import { teamKernel } from "./team-kernel.js";
import { transposedMatrix, type Matrix, type Span, type Team } from "./team.js";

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

/** The sine of the smaller rotation that makes [[a, g], [conj(g), b]] diagonal. */
function sineFor(a: Value, b: Value, g: Value): Value {
  const half = b.sub(a).mul(0.5);
  const size = half.abs().add(hypot(half, g.abs()));
  const tangent = g.mul(reciprocal(half.lt(0).select(size.neg(), size)));
  return tangent.mul(reciprocal(sqrt(squaredSize(tangent).add(1))));
}

/** Rutishauser's form, in which a cosine that rounds to 1 does not stretch the columns. */
function rotate(team: Team, matrices: readonly Matrix[], [p, q]: Pair, sine: Value): void {
  const { k } = team;
  const square = squaredSize(sine);
  const shrink = square.div(sqrt(square.neg().add(1)).add(1)).neg();
  for (const a of matrices) {
    team.rows([0, a.rows], (i) => {
      const [x, y] = [a.get(i, p), a.get(i, q)];
      a.set(i, p, x.add(k.mulAdd(conjugate(sine).neg(), y, x.mul(shrink))));
      a.set(i, q, y.add(k.mulAdd(sine, x, y.mul(shrink))));
    });
  }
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
    const sines = team.matrix(a.dtype, a.rows, 1);
    const diagonal = (i: Value): Value => realPart(a.get(i, i));

    const hasFailed = sweep(team, a.columns, ({ pairs, pairAt, goOn }) => {
      team.each(pairs, (at) => {
        const [p, q] = pairAt(at);
        const [x, y, g] = [diagonal(p), diagonal(q), a.get(p, q)];
        const least = x
          .mul(y)
          .abs()
          .add(epsilon ** 2)
          .mul(epsilon ** 2 / 4);
        sines.set(at, 0, 0);
        k.when(squaredSize(g).gt(least), () => {
          sines.set(at, 0, sineFor(x, y, g));
          goOn();
        });
      });
      const forEachRotation = (turn: (pair: Pair, sine: Value) => void): void => {
        team.sync();
        team.columns(pairs, (at) =>
          k.when(sines.get(at, 0).ne(0), () => turn(pairAt(at), sines.get(at, 0))),
        );
      };
      forEachRotation((pair, sine) => rotate(team, [a, v], pair, sine));
      forEachRotation(([p, q], sine) => {
        // What rounding leaves of the pair's own element would never be small beside a small diagonal.
        const isCleared = (i: Value, j: Value): Value => i.ne(j).and(i.eq(p).or(i.eq(q)));
        const set: Matrix["set"] = (i, j, x) =>
          a.set(j, i, isCleared(team.index(i), team.index(j)).select(0, x));
        rotate(team, [{ ...transposedMatrix(a), set }], [p, q], conjugate(sine));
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
            rotate(team, [a, v], pairAt(at), sineFor(x, y, g));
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
