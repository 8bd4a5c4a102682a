// The triangular solves, judged by their residuals. `other` counts trsm's sides and a band's diagonals.
import { blas, type GpuArray } from "../../../index.js";
import {
  completed,
  DIAGS,
  matricesFrom,
  poisonedStorage,
  SIDES,
  transposed,
  TRANSPOSITIONS,
  UPLOS,
  type Format,
} from "../../blas-storage.js";
import { coordinatesOf, HostArray } from "../../host-array.js";
import {
  epsilonOf,
  leastNormalOf,
  magnitude,
  minus,
  plus,
  stored,
  times,
  type Element,
} from "../../numbers.js";
import { download } from "../../placement.js";
import type { Trial } from "../../trial.js";
import { inOrder, shapeBeside } from "./products.js";
import { factorFor, productTerms, type Float, type Problem, type Routine } from "./coverage.js";

/** A triangle whose solutions stay near 1, on the device in its format and written out after `trans`. */
function randomTriangle(
  t: Trial,
  problem: Problem,
  format: Format,
): { a: GpuArray<Float>; dense: HostArray } {
  const { dtype, view, batch, n, other, uplo, diag, trans } = problem;
  const triangle = {
    format,
    structure: "triangular",
    uplo,
    diag,
    ...(format === "band" && { k: other }),
  } as const;
  const scale = 1 / Math.sqrt(Math.min(n, triangle.k ?? n) + 1) / 2;
  const whole = matricesFrom(dtype, [...batch, n, n], (i, j) => {
    const element = t.random.element(dtype);
    return stored(i === j ? plus(element, t.random.pick([-2, 2])) : times(element, scale), dtype);
  });
  const dense = completed(whole, triangle);
  return {
    a: t.array<Float>(poisonedStorage(dense, triangle), view),
    dense: transposed(dense, trans),
  };
}

/**
 * Substitution in any order leaves each equation out by at most about n · ε times the magnitudes of
 * its terms. float16 works in float32, and then rounds each unknown once.
 */
function expectSolved(
  t: Trial,
  problem: Problem,
  a: HostArray,
  x: HostArray,
  sides: HostArray,
): void {
  const { dtype, n } = problem;
  const isHalf = dtype === "float16";
  const epsilon =
    (n + 8) * epsilonOf(isHalf ? "float32" : dtype) + (isHalf ? epsilonOf(dtype) / 2 : 0);
  const wrong = x.values.findIndex((_, flat) => {
    const at = coordinatesOf(flat, x.shape);
    const terms = productTerms(1, ...inOrder(problem, a, x), at);
    const scale = terms.reduce<number>(
      (sum, term) => sum + magnitude(term),
      n * leastNormalOf(dtype),
    );
    const residual = magnitude(terms.reduce<Element>(minus, sides.at(...at)));
    return !(Number.isFinite(residual) && residual <= epsilon * scale);
  });
  t.equal(wrong, -1, `${JSON.stringify(problem)}: the first equation that does not hold`);
}

const asColumn = ({ dtype, shape, values }: HostArray): HostArray =>
  new HostArray(dtype, [...shape, 1], values);

const vectorSolve = (name: "trsv" | "tbsv" | "tpsv", format: Format): Routine => ({
  name,
  profile: "stress",
  choices: { uplo: UPLOS, diag: ["unit", "nonunit"], trans: TRANSPOSITIONS },
  async check(t, problem) {
    const { dtype, view, batch, n, uplo, diag, trans } = problem;
    const { a, dense } = randomTriangle(t, problem, format);
    const side = t.random.array(dtype, [...batch, n]);
    const x = t.array<Float>(side, view);
    blas[name](a, x, { uplo, diag, trans, out: x });
    expectSolved(t, problem, dense, asColumn(await download(x)), asColumn(side));
  },
});

const trsm: Routine = {
  name: "trsm",
  profile: "stress",
  choices: { uplo: UPLOS, side: SIDES, diag: DIAGS, trans: TRANSPOSITIONS },
  quick: "float32",
  async check(t, problem) {
    const { dtype, view, uplo, side, diag, trans } = problem;
    const { a, dense } = randomTriangle(t, problem, "general");
    const shape = shapeBeside(problem);
    const b = t.random.array(dtype, shape.slice(-2));
    const alpha = factorFor(dtype, -0.5);
    const out = t.output(dtype, shape, view);
    blas.trsm(a, t.array<Float>(b, view), { uplo, side, diag, trans, alpha, out });
    expectSolved(
      t,
      problem,
      dense,
      await download(out),
      b.map((element) => times(alpha, element)),
    );
  },
};

export const SOLVES: Routine[] = [
  trsm,
  vectorSolve("trsv", "general"),
  { ...vectorSolve("tbsv", "band"), quick: "complex64" },
  vectorSolve("tpsv", "packed"),
];
