// Gaussian elimination with partial pivoting, which leaves L and U where the matrix was.
import { isnan, type Value } from "@gpuarray/core";
import { realOf } from "../dtypes.js";
import { PanelInPlace } from "./panel.js";
import { RegisterRows } from "./register-rows.js";
import { roughSize } from "./scalars.js";
import type { Matrix, Registers, Team } from "./team.js";

/** Is told that row `j` takes its pivot from `row`. */
type OnSwap = (j: Value, row: Value) => void;

const pivotSize = (x: Value): Value => isnan(x).select(Infinity, roughSize(x));

/** Of two sizes with their rows, the larger, or else the earlier. */
function betterPivot(x: readonly Value[], y: readonly Value[]): Value[] {
  const isFirst = x[0].gt(y[0]).or(x[0].eq(y[0]).and(x[1].lt(y[1])));
  return x.map((own, at) => isFirst.select(own, y[at]));
}

/** Below a zero pivot there are only zeros. */
const divisorFor = (pivot: Value): Value => pivot.eq(0).select(1, pivot);

export function swapInColumn(a: Matrix, i: Value, other: Value, column: Value): void {
  const [x, y] = [a.get(i, column), a.get(other, column)];
  a.set(i, column, y);
  a.set(other, column, x);
}

function eliminateInPlace(team: Team, a: Matrix, onSwap: OnSwap): void {
  const panel = new PanelInPlace(team, a);
  team.steps([0, a.rows.min(a.columns)], (j) => {
    const none = [team.k.constant(-1, realOf(a.dtype)), j];
    const [, row] = team.fold([j, a.rows], none, (i) => [pivotSize(a.get(i, j)), i], betterPivot);
    onSwap(j, row);
    team.sync();
    team.each([0, a.columns], (c) => swapInColumn(a, j, row, c));
    team.sync();
    const [pivot, next] = [a.get(j, j), j.add(1)];
    const below = panel.finish(j, pivot, divisorFor(pivot));
    panel.subtract(next, [next, a.columns], below, (c) => a.get(j, c));
  });
}

/** Each row's results go where it started, and it moves to its place at the end. */
export function eliminateRows(team: Team, a: Matrix, registers: Registers, onSwap: OnSwap): void {
  const { k } = team;
  const rows = new RegisterRows(team, a, registers);
  const places = rows.own.map(({ index }) => k.variable(index));
  // Steps use the two in turn, which saves a barrier.
  const [tops, origins] = [k.shared(a.dtype, [2, (registers[1] + 3) & ~3]), k.shared("int32", 2)];
  team.steps([0, a.rows.min(a.columns)], (j) => {
    const turn = j.and(1);
    const leads = rows.own.map(({ cells }) => cells[0].get());
    const isOpen = places.map((place) => place.get().ge(j).and(place.get().lt(a.rows)));
    const best = leads
      .map((lead, n) => [isOpen[n].select(pivotSize(lead), -1), places[n].get()])
      .reduce(betterPivot);
    const [, row] = k.groupReduce(best, (x, y) => betterPivot(x, y));
    onSwap(j, row);
    rows.own.forEach(({ index, cells }, n) => {
      const place = places[n].get();
      places[n].set(place.eq(row).select(j, place.eq(j).select(row, place)));
      k.when(place.eq(row), () => {
        origins.set(turn, index);
        cells.forEach((cell, c) => tops.set([turn, c], cell.get()));
      });
    });
    team.sync();
    const divisor = divisorFor(tops.get([turn, 0]));
    // A finished row holds zeros, which take a GPU longer to divide.
    const factors = leads.map((lead, n) => isOpen[n].select(lead, divisor).div(divisor));
    rows.own.forEach(({ index }, n) =>
      k.when(isOpen[n].and(places[n].get().gt(j)), () => a.set(index, j, factors[n])),
    );
    team.each([j, a.columns], (c) => a.set(origins.get(turn), c, tops.get([turn, c.sub(j)])));
    rows.advance(factors, (c) => tops.get([turn, c]));
  });

  const forMoved = (visit: (n: number) => void): void => {
    team.sync();
    rows.own.forEach(({ index }, n) => k.when(places[n].get().ne(index), () => visit(n)));
  };
  forMoved((n) => rows.load(rows.own[n]));
  forMoved((n) =>
    rows.own[n].cells.forEach((cell, c) =>
      k.when(a.columns.gt(c), () => a.set(places[n].get(), c, cell.get())),
    ),
  );
  team.sync();
}

/** Gives the factors, where the team holds matrices. */
export function eliminate(team: Team, matrix: Matrix, onSwap: OnSwap): Matrix {
  const [a, { registers }] = [team.hold(matrix), team.crew];
  if (registers) eliminateRows(team, a, registers, onSwap);
  else eliminateInPlace(team, a, onSwap);
  return a;
}
