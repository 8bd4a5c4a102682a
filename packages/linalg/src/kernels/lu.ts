// The kernels of LU, and the solves of small systems.
import type { Value } from "@gpuarray/core";
import { eliminate, eliminateRows, swapInColumn } from "./elimination.js";
import { teamKernel } from "./team-kernel.js";
import type { Matrix, Span, Team, Vector } from "./team.js";

/** `offset` is the row of the whole matrix at which the panel starts. */
export const factorPanel = teamKernel(
  "lu",
  { panel: "readwrite", pivots: "readwrite", offset: "int32" },
  (team, { panel, pivots, offset }) => {
    const onSwap = (j: Value, row: Value): void =>
      team.each([0, 1], () => pivots.set(j, 0, row.add(offset)));
    team.copy(eliminate(team, panel, onSwap), panel);
  },
);

/** The row that some swaps bring to row `i`. Following them backwards, no row waits for another. */
function sourceOf(team: Team, i: Value, swaps: Span, pivot: Vector): Value {
  const source = team.k.variable(i);
  team.stepsBack(swaps, (j) => {
    const [at, other] = [source.get(), pivot(j)];
    source.set(at.eq(j).select(other, at.eq(other).select(j, at)));
  });
  return source.get();
}

/**
 * Repeats the swaps of the panel from `start` to `end` in all other columns, and finishes U's rows
 * beside the panel up to column `stop`. Each group takes as many columns as it can hold.
 */
export const finishRows = teamKernel(
  "finish rows",
  { a: "readwrite", pivots: "read", start: "int32", end: "int32", stop: "int32" },
  (team, { a, pivots, start, end, stop }) => {
    const { k, crew } = team;
    const [count, first] = [end.sub(start), k.x.group.astype("int32").mul(crew.capacity)];
    const width = a.columns.sub(first).min(crew.capacity);
    const forCells = (visit: (i: Value, c: Value, column: Value) => void): void => {
      team.cells(count, width, (i, c) => {
        const column = first.add(c);
        k.when(column.lt(start).or(column.ge(end)), () => visit(i, c, column));
      });
      team.sync();
    };

    const [others, sources, displaced] = [0, 1, 2].map(() => team.matrix("int32", count, 1));
    const pivot: Vector = (j) => others.get(j.sub(start), 0);
    team.each([0, count], (i) => others.set(i, 0, pivots.get(start.add(i), 0)));
    team.sync();
    team.each([0, count], (i) => {
      const [own, isLast] = [start.add(i), k.variable(true, "bool")];
      team.steps([own.add(1), end], (j) => isLast.set(isLast.get().and(pivot(j).ne(pivot(own)))));
      const source = sourceOf(team, own, [start, own], pivot);
      displaced.set(i, 0, isLast.get().and(pivot(own).ge(end)).select(source, -1));
      sources.set(i, 0, sourceOf(team, own, [start, end], pivot));
    });
    team.sync();

    // A row that moves down out of the panel's rows always started among them.
    const top = team.matrix(a.dtype, count, width);
    forCells((i, c, column) => top.set(i, c, a.get(sources.get(i, 0), column)));
    forCells((i, _, column) => {
      const source = displaced.get(i, 0);
      k.when(source.ge(0), () => a.set(others.get(i, 0), column, a.get(source, column)));
    });
    k.when(first.lt(stop).and(first.add(width).gt(end)), () =>
      team.steps([0, count.sub(1)], (j) => {
        team.columns([end.sub(first).max(0), stop.sub(first).min(width)], (c) => {
          const factor = top.get(j, c).neg();
          team.rewrite(top, [j.add(1), count], c, (i) =>
            k.mulAdd(a.get(start.add(i), start.add(j)), factor, top.get(i, c)),
          );
        });
        team.sync();
      }),
    );
    forCells((i, c, column) => a.set(start.add(i), column, top.get(i, c)));
  },
);

export const permuteRows = teamKernel(
  "permute rows",
  { b: "read", pivots: "read", out: "readwrite" },
  (team, { b, pivots, out }) =>
    team.each([0, b.rows], (i) => {
      const pivot: Vector = (j) => pivots.get(j, 0).max(0).min(b.rows.sub(1));
      const source = sourceOf(team, i, [0, b.rows], pivot);
      team.steps([0, b.columns], (c) => out.set(i, c, b.get(source, c)));
    }),
);

const SYSTEM = { matrix: "read", b: "read", solution: "readwrite", failed: "readwrite" } as const;

/** Factors and solves with nothing stored but the solution. */
export const solveHeld = teamKernel("solve", SYSTEM, (team, { matrix, b, solution, failed }) => {
  const [x, n] = [team.hold(b), matrix.rows];
  const onSwap = (j: Value, row: Value): void =>
    team.each([0, x.columns], (c) => swapInColumn(x, j, row, c));
  const a = eliminate(team, matrix, onSwap);
  const takeOut = (j: Value, rows: Span): void => {
    team.columns([0, x.columns], (c) => {
      const factor = x.get(j, c).neg();
      team.rewrite(x, rows, c, (i) => team.k.mulAdd(a.get(i, j), factor, x.get(i, c)));
    });
    team.sync();
  };
  team.steps([0, n], (j) => takeOut(j, [j.add(1), n]));
  const isSingular = team.k.variable(false, "bool");
  team.stepsBack([0, n], (j) => {
    const pivot = a.get(j, j);
    isSingular.set(isSingular.get().or(pivot.eq(0)));
    team.each([0, x.columns], (c) => x.set(j, c, x.get(j, c).div(pivot)));
    team.sync();
    takeOut(j, [0, j]);
  });
  team.copy(x, solution);
  team.each([0, 1], () => failed.set(0, 0, isSingular.get()));
});

/** As `solveHeld`, for one right-hand side and a thread for each row. It is eliminated as one more column. */
export const solveForVector = teamKernel(
  "solve",
  SYSTEM,
  (team, { matrix, b, solution, failed }) => {
    const { k, crew } = team;
    const { dtype, rows: n } = matrix;
    const cells = k.shared(dtype, [crew.capacity, crew.capacity + 1]);
    const a: Matrix = {
      ...matrix,
      get: (i, j) => cells.get([i, j]),
      set: (i, j, x) => cells.set([i, j], x),
    };
    team.each([0, n], (i) => a.set(i, n, b.get(i, 0)));
    team.copy(matrix, a);
    eliminateRows(team, { ...a, columns: n.add(1) }, [1, crew.capacity + 1], () => {});

    const [own, unknowns] = [k.thread.min(n.sub(1)), team.matrix(dtype, n, 1)];
    const [pivot, rest] = [a.get(own, own), k.variable(a.get(own, n))];
    team.stepsBack([0, n], (j) => {
      k.when(k.thread.eq(j), () => unknowns.set(j, 0, rest.get().div(pivot)));
      team.sync();
      rest.set(k.mulAdd(a.get(own, j).neg(), unknowns.get(j, 0), rest.get()));
    });
    team.each([0, n], (i) => solution.set(i, 0, unknowns.get(i, 0)));
    const isSingular = k.groupAny(pivot.eq(0));
    team.each([0, 1], () => failed.set(0, 0, isSingular));
  },
);
