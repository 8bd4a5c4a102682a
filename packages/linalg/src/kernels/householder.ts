// Reflectors H = I - τ·v·vᴴ, stored as LAPACK stores them: v below an implied 1.
import { reciprocal, sqrt, type Value } from "@gpuarray/core";
import { precisionOf, realOf } from "../dtypes.js";
import { conjugate, realPart, squaredSize } from "./scalars.js";
import { teamKernel } from "./team-kernel.js";
import type { Matrix, Span, Team } from "./team.js";

/**
 * Replaces column `j`, from row `first` down, by a real β and the v for which Hᴴ·x = β·e. Gives τ.
 * The matrix must have been scaled to about 1, since a column too small to square counts as zero.
 */
export function makeReflector(team: Team, a: Matrix, first: Value, j: Value): Value {
  const below: Span = [first.add(1), a.rows];
  const alpha = a.get(first.min(a.rows.sub(1)), j);
  const rest = team.sum(below, realOf(a.dtype), (i) => squaredSize(a.get(i, j)));
  team.sync();
  const [total, lead] = [rest.add(squaredSize(alpha)), realPart(alpha)];
  // Above this, squares that vanish are under ε² of the total in float32.
  const negligible = 2 ** (precisionOf(a.dtype).leastExponent + 46);
  const isDone = total.lt(negligible).or(rest.eq(0).and(alpha.eq(lead)));
  const beta = isDone.select(lead, sqrt(total).mul(lead.lt(0).select(1, -1)));
  const scale = isDone.select(0, reciprocal(alpha.sub(beta)));
  team.each([first, a.rows], (i) => a.set(i, j, i.eq(first).select(beta, a.get(i, j).mul(scale))));
  team.sync();
  return isDone.select(0, beta.sub(alpha).div(beta));
}

/** Applies I - τ·v·vᴴ, where v is in column `j` of `reflectors`, to some columns of `a`. */
function reflect(
  team: Team,
  reflectors: Matrix,
  j: Value,
  tau: Value,
  a: Matrix,
  columns: Span,
): void {
  const v = (i: Value): Value => i.eq(j).select(1, reflectors.get(i, j));
  const rows: Span = [j, a.rows];
  team.sumColumns(
    { rows, columns },
    [a.dtype],
    (c) => (i) => [conjugate(v(i)).mul(a.get(i, c))],
    (c, [sum]) => {
      const weight = tau.mul(sum).neg();
      team.rewrite(a, rows, c, (i) => team.k.mulAdd(v(i), weight, a.get(i, c)));
    },
  );
  team.sync();
}

export const triangularizePanel = teamKernel(
  "qr",
  { panel: "readwrite", taus: "readwrite" },
  (team, { panel, taus }) => {
    const a = team.hold(panel);
    team.steps([0, taus.rows], (j) => {
      const tau = makeReflector(team, a, j, j);
      team.each([0, 1], () => taus.set(j, 0, tau));
      reflect(team, a, j, conjugate(tau), a, [j.add(1), a.columns]);
    });
    team.copy(a, panel);
  },
);

/** Multiplies `target` by the product of the reflectors. */
export const reflectHeld = teamKernel(
  "apply q",
  { target: "readwrite", reflectors: "read", taus: "read" },
  (team, { target, reflectors, taus }) => {
    const [a, v] = [team.hold(target), team.hold(reflectors)];
    team.stepsBack([0, taus.rows], (j) => reflect(team, v, j, taus.get(j, 0), a, [0, a.columns]));
    team.copy(a, target);
  },
);
