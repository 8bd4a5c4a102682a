// Gaussian elimination and Cholesky's method. Both compute an element once, as one sum of products,
// so their inner loops only load.
import { isnan, sqrt, type Value } from "@gpuarray/core";
import { realOf } from "../dtypes.js";
import { conjugate, realPart, roughSize } from "./scalars.js";
import { teamKernel } from "./team-kernel.js";
import type { Matrix, Team } from "./team.js";

function swapRows(a: Matrix, i: Value, other: Value, column: Value): void {
  const [x, y] = [a.get(i, column), a.get(other, column)];
  a.set(i, column, y);
  a.set(other, column, x);
}

/** Element (i, c), less what the first `j` steps of elimination take from it. */
const eliminated = (team: Team, a: Matrix, j: Value, i: Value, c: Value): Value =>
  team.dot([0, j], a.get(i, c), (t) => [a.get(i, t).neg(), a.get(t, c)]);

/** Finishes column `j` from the diagonal down, and gives the row of its first largest element. */
function findPivot(team: Team, a: Matrix, j: Value): Value {
  const candidate = (i: Value): Value[] => {
    const x = eliminated(team, a, j, i, j);
    a.set(i, j, x);
    return [isnan(x).select(Infinity, roughSize(x)), i];
  };
  const better = (x: Value[], y: Value[]): Value[] => {
    const isFirst = x[0].gt(y[0]).or(x[0].eq(y[0]).and(x[1].lt(y[1])));
    return x.map((own, at) => isFirst.select(own, y[at]));
  };
  return team.fold([j, a.rows], [team.k.constant(-1, realOf(a.dtype)), j], candidate, better)[1];
}

/** Crout's LU with partial pivoting, in place. `onSwap` is told of each pivot. */
function eliminate(team: Team, a: Matrix, onSwap: (j: Value, row: Value) => void): void {
  team.steps([0, a.rows.min(a.columns)], (j) => {
    const row = findPivot(team, a, j);
    team.sync();
    team.each([0, a.columns], (column) => swapRows(a, j, row, column));
    onSwap(j, row);
    team.sync();
    const [pivot, next] = [a.get(j, j), j.add(1)];
    team.each([next, a.columns], (c) => a.set(j, c, eliminated(team, a, j, j, c)));
    // Below a zero pivot there are only zeros.
    const divisor = pivot.eq(0).select(1, pivot);
    team.each([next, a.rows], (i) => a.set(i, j, a.get(i, j).div(divisor)));
    team.sync();
  });
}

/** `offset` is the row of the whole matrix at which the panel starts. */
export const factorPanel = teamKernel(
  "lu",
  { panel: "readwrite", pivots: "readwrite", offset: "int32" },
  (team, { panel, pivots, offset }) => {
    const a = team.hold(panel);
    eliminate(team, a, (j, row) => team.each([0, 1], () => pivots.set(j, 0, row.add(offset))));
    team.copy(a, panel);
  },
);

/** Repeats, in the other columns, the swaps of the panel from `start` to `stop`. */
export const swapAroundPanel = teamKernel(
  "swap rows",
  { a: "readwrite", pivots: "read", start: "int32", stop: "int32" },
  (team, { a, pivots, start, stop }) =>
    team.each([0, a.columns], (column) =>
      team.k.when(column.lt(start).or(column.ge(stop)), () =>
        team.steps([start, stop], (j) => swapRows(a, j, pivots.get(j, 0), column)),
      ),
    ),
);

/** Each row follows the swaps backwards to where it came from, so none waits for another. */
export const permuteRows = teamKernel(
  "permute rows",
  { b: "read", pivots: "read", out: "readwrite" },
  (team, { b, pivots, out }) =>
    team.each([0, b.rows], (i) => {
      const source = team.k.variable(i);
      team.stepsBack([0, b.rows], (j) => {
        const [at, other] = [source.get(), pivots.get(j, 0).max(0).min(b.rows.sub(1))];
        source.set(at.eq(j).select(other, at.eq(other).select(j, at)));
      });
      team.steps([0, b.columns], (c) => out.set(i, c, b.get(source.get(), c)));
    }),
);

/** Factors and solves with nothing stored but the solution. */
export const solveHeld = teamKernel(
  "solve",
  { matrix: "read", b: "read", solution: "readwrite", failed: "readwrite" },
  (team, { matrix, b, solution, failed }) => {
    const [a, x] = [team.hold(matrix), team.hold(b)];
    const takeOut = (j: Value, i: Value): void => {
      const factor = a.get(i, j).neg();
      team.steps([0, x.columns], (c) =>
        x.set(i, c, team.k.mulAdd(factor, x.get(j, c), x.get(i, c))),
      );
    };
    eliminate(team, a, (j, row) => team.each([0, x.columns], (c) => swapRows(x, j, row, c)));
    team.steps([0, a.rows], (j) => {
      team.each([j.add(1), a.rows], (i) => takeOut(j, i));
      team.sync();
    });
    const isSingular = team.k.variable(false, "bool");
    team.stepsBack([0, a.rows], (j) => {
      const pivot = a.get(j, j);
      isSingular.set(isSingular.get().or(pivot.eq(0)));
      team.each([0, x.columns], (c) => x.set(j, c, x.get(j, c).div(pivot)));
      team.sync();
      team.each([0, j], (i) => takeOut(j, i));
      team.sync();
    });
    team.copy(x, solution);
    team.each([0, 1], () => failed.set(0, 0, isSingular.get()));
  },
);

/** In place, on a square and any rows below it. A pivot that is not positive leaves 0 or NaN. */
function takeRoot(team: Team, a: Matrix): void {
  team.steps([0, a.columns], (j) => {
    team.each([j, a.rows], (i) =>
      a.set(
        i,
        j,
        team.dot([0, j], a.get(i, j), (t) => [a.get(i, t).neg(), conjugate(a.get(j, t))]),
      ),
    );
    team.sync();
    const root = sqrt(realPart(a.get(j, j)));
    team.sync();
    team.each([0, a.rows], (i) =>
      a.set(i, j, i.gt(j).select(a.get(i, j).div(root), i.eq(j).select(root, 0))),
    );
    team.sync();
  });
}

/** Each group factors the square at the top of the panel, and finishes its own rows below that. */
export const choleskyPanel = teamKernel(
  "cholesky",
  { panel: "read", factor: "readwrite" },
  (team, { panel, factor }) => {
    const { k, crew } = team;
    const n = panel.columns;
    const skipped = k.x.group.astype("int32").mul(crew.capacity);
    const share = (whole: Matrix): Matrix => ({
      ...whole,
      rows: whole.rows.sub(skipped).min(n.add(crew.capacity)),
      get: (i, j) => whole.get(n.gt(i).select(0, skipped).add(i), j),
      set: (i, j, x) => k.when(n.le(i).or(skipped.eq(0)), () => whole.set(skipped.add(i), j, x)),
    });
    const a = team.hold(share(panel));
    takeRoot(team, a);
    team.copy(a, share(factor));
  },
);

export const choleskyHeld = teamKernel(
  "cholesky",
  { matrix: "read", factor: "readwrite", failed: "readwrite" },
  (team, { matrix, factor, failed }) => {
    const a = team.hold(matrix);
    takeRoot(team, a);
    team.copy(a, factor);
    // Whatever fails makes the last pivot NaN, unless that is the one.
    const isGood = team.k.variable(true, "bool");
    team.steps([a.rows.sub(1).max(0), a.rows], (j) => isGood.set(realPart(a.get(j, j)).gt(0)));
    team.each([0, 1], () => failed.set(0, 0, isGood.get().not()));
  },
);
