// Cholesky's method. A pivot that is not positive leaves 0 or NaN on the diagonal.
import { sqrt, type Value } from "@gpuarray/core";
import { PanelInPlace } from "./panel.js";
import { RegisterRows } from "./register-rows.js";
import { conjugate, realPart } from "./scalars.js";
import { teamKernel } from "./team-kernel.js";
import type { Matrix, Registers, Team } from "./team.js";

/** Stores zeros above the diagonal. */
const lowerTriangle = (team: Team, { ofThread, ...a }: Matrix): Matrix => ({
  ...a,
  set: (i, j, x) => a.set(i, j, team.index(i).lt(j).select(0, x)),
  ofThread: ofThread && ((thread) => lowerTriangle(team, ofThread(thread))),
});

/** Is told of each element of the diagonal. */
type OnRoot = (root: Value) => void;

function takeRootInPlace(team: Team, a: Matrix, onRoot: OnRoot): void {
  const panel = new PanelInPlace(team, a);
  team.steps([0, a.columns], (j) => {
    const [root, next] = [sqrt(realPart(a.get(j, j))), j.add(1)];
    onRoot(root);
    const below = panel.finish(j, root, root);
    panel.subtract(next, [next, a.columns], below, (c) => conjugate(below(c)));
  });
}

/** A thread has one row. A column is shared before it is divided, so that a step takes one barrier. */
function takeRootOfRows(
  team: Team,
  [from, to]: Matrix[],
  registers: Registers,
  onRoot: OnRoot,
): void {
  const { k } = team;
  const rows = new RegisterRows(team, from, registers);
  const [{ index, cells }] = rows.own;
  // Steps use the two in turn.
  const columns = k.shared(from.dtype, [2, cells.length]);
  team.steps([0, from.columns], (j) => {
    const [turn, lead, isOpen] = [j.and(1), cells[0].get(), index.ge(j)];
    k.when(isOpen.and(index.lt(from.columns)), () => columns.set([turn, index.sub(j)], lead));
    team.sync();
    const pivot = realPart(columns.get([turn, 0]));
    const root = sqrt(pivot);
    onRoot(root);
    k.when(isOpen.and(index.lt(from.rows)), () =>
      to.set(index, j, index.eq(j).select(root, lead.div(root))),
    );
    // A finished row holds zeros, which take a GPU longer to divide.
    rows.advance([isOpen.select(lead, pivot).div(pivot)], (c) => conjugate(columns.get([turn, c])));
  });
  team.sync();
}

/** Factors a square and any rows below it. */
function takeRoot(team: Team, matrix: Matrix, factor: Matrix, onRoot: OnRoot): void {
  const { capacity, registers } = team.crew;
  if (registers && capacity === 0) return takeRootOfRows(team, [matrix, factor], registers, onRoot);
  const a = team.hold(matrix);
  if (registers) takeRootOfRows(team, [a, a], registers, onRoot);
  else takeRootInPlace(team, a, onRoot);
  team.copy(a, lowerTriangle(team, factor));
}

/** Each group factors the square at the top of the panel, and finishes as many rows below that. */
export const choleskyPanel = teamKernel(
  "cholesky",
  { panel: "read", factor: "readwrite" },
  (team, { panel, factor }) => {
    const { k } = team;
    const n = panel.columns;
    const skipped = k.x.group.astype("int32").mul(n);
    const share = (whole: Matrix): Matrix => ({
      ...whole,
      rows: whole.rows.sub(skipped).min(n.mul(2)),
      get: (i, j) => whole.get(n.gt(i).select(0, skipped).add(i), j),
      set: (i, j, x) => k.when(n.le(i).or(skipped.eq(0)), () => whole.set(skipped.add(i), j, x)),
    });
    takeRoot(team, share(panel), share(factor), () => {});
  },
);

export const choleskyHeld = teamKernel(
  "cholesky",
  { matrix: "read", factor: "readwrite", failed: "readwrite" },
  (team, { matrix, factor, failed }) => {
    const isGood = team.k.variable(true, "bool");
    takeRoot(team, matrix, factor, (root) => isGood.set(isGood.get().and(root.gt(0))));
    team.each([0, 1], () => failed.set(0, 0, isGood.get().not()));
  },
);
