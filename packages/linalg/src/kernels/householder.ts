// Reflectors H = I - τ·v·vᴴ, stored as LAPACK stores them: v below an implied 1.
import { sqrt, type Value } from "@gpuarray/core";
import { precisionOf, realOf } from "../dtypes.js";
import type { Panel } from "./panel.js";
import { panelOf } from "./register-panel.js";
import { conjugate, realPart, squaredSize } from "./scalars.js";
import { teamKernel, type Launcher } from "./team-kernel.js";
import type { Matrix, Team, Vector } from "./team.js";

interface Reflector {
  readonly beta: Value;
  readonly tau: Value;
  /** Below its first element, v is x over this. */
  readonly divisor: Value;
}

/**
 * The H for which Hᴴ·x = β·e with a real β, where x is a column of `a` from row `first` down.
 * The matrix must have been scaled to about 1, since a column too small to square counts as zero.
 */
export function reflectorFor(team: Team, a: Matrix, x: Vector, first: Value): Reflector {
  const alpha = x(first.min(a.rows.sub(1)));
  const rest = team.sum([first.add(1), a.rows], realOf(a.dtype), (i) => squaredSize(x(i)));
  const [total, lead] = [rest.add(squaredSize(alpha)), realPart(alpha)];
  // Above this, squares that vanish are under ε² of the total in float32.
  const negligible = 2 ** (precisionOf(a.dtype).leastExponent + 46);
  const isDone = total.lt(negligible).or(rest.eq(0).and(alpha.eq(lead)));
  const beta = isDone.select(lead, sqrt(total).mul(lead.lt(0).select(1, -1)));
  return {
    beta,
    tau: isDone.select(0, beta.sub(alpha).div(beta)),
    divisor: isDone.select(1, alpha.sub(beta)),
  };
}

const withImpliedOne =
  (below: Vector, j: Value): Vector =>
  (i) =>
    i.eq(j).select(1, below(i));

/** `taus` is a column. */
function triangularize(team: Team, matrix: Matrix, taus: Matrix): Panel {
  const a = panelOf(team, matrix);
  team.steps([0, taus.rows], (j) => {
    const { beta, tau, divisor } = reflectorFor(team, matrix, a.open(j), j);
    team.each([0, 1], () => taus.set(j, 0, tau));
    const v = withImpliedOne(a.finish(j, beta, divisor), j);
    a.reflect(j, [j.add(1), matrix.columns], v, conjugate(tau));
  });
  return a;
}

/** `target` times the product of the reflectors, or times its adjoint. */
function reflected(
  team: Team,
  target: Matrix,
  stored: Matrix,
  taus: Matrix,
  isAdjoint: boolean,
): Panel {
  const a = panelOf(team, target);
  team[isAdjoint ? "steps" : "stepsBack"]([0, taus.rows], (j) => {
    const [v, tau] = [withImpliedOne((i) => stored.get(i, j), j), taus.get(j, 0)];
    a.reflect(j, [0, target.columns], v, isAdjoint ? conjugate(tau) : tau);
  });
  return a;
}

export const triangularizePanel = teamKernel(
  "qr",
  { panel: "readwrite", taus: "readwrite" },
  (team, { panel, taus }) => triangularize(team, panel, taus).store(panel),
);

/** Factors in place and forms Q, whose columns take the signs of R's diagonal if `takesSigns`. */
export const factorHeld = teamKernel(
  "qr",
  { stored: "readwrite", q: "readwrite", takesSigns: "int32" },
  (team, { stored, q, takesSigns }) => {
    const count = stored.rows.min(stored.columns);
    const taus = team.matrix(stored.dtype, count, 1);
    const a = triangularize(team, stored, taus).held();
    team.copy(a, stored);
    const get: Matrix["get"] = (i, j) => {
      const [column, x] = [team.index(j), team.k.variable(0, q.dtype)];
      team.k.when(column.eq(i), () => {
        x.set(1);
        team.k.when(takesSigns.ne(0).and(column.lt(count)), () =>
          x.set(realPart(a.get(j, j)).lt(0).select(-1, 1)),
        );
      });
      return x.get();
    };
    reflected(team, { ...q, get }, a, taus, false).store(q);
  },
);

const REFLECT_ROLES = { target: "readwrite", reflectors: "read", taus: "read" } as const;

/** Each group holds some columns of `target` in its registers. */
const reflectKernel = (isAdjoint: boolean): Launcher<typeof REFLECT_ROLES> =>
  teamKernel("apply q", REFLECT_ROLES, (team, { target, reflectors, taus }) => {
    const own = columnsOfGroup(team, target);
    reflected(team, own, reflectors, taus, isAdjoint).store(own);
  });

function columnsOfGroup({ k, crew }: Team, a: Matrix): Matrix {
  const width = crew.across;
  const first = k.x.group.astype("int32").mul(width);
  return {
    ...a,
    columns: a.columns.sub(first).min(width),
    get: (i, j) => a.get(i, first.add(j)),
    set: (i, j, x) => a.set(i, first.add(j), x),
  };
}

export const REFLECT = { forward: reflectKernel(false), adjoint: reflectKernel(true) };
