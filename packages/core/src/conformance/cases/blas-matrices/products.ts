// gemm, symm, hemm and trmm. In each, `b` has `other` columns if `a` is on its left.
import { blas } from "../../../index.js";
import {
  DIAGS,
  randomSquare,
  SIDES,
  transposed,
  TRANSPOSITIONS,
  UPLOS,
} from "../../blas-storage.js";
import type { HostArray } from "../../host-array.js";
import { COMPLEXES, times } from "../../numbers.js";
import {
  expectSums,
  factorFor,
  productTerms,
  type Float,
  type Problem,
  type Routine,
} from "./coverage.js";

/** The shape of `b`, and of the result. */
export const shapeBeside = ({ batch, side, n, other }: Problem): number[] =>
  side === "left" ? [...batch, n, other] : [...batch, other, n];

/** The factors of a product, in the order that `side` puts them in. */
export const inOrder = ({ side }: Problem, a: HostArray, b: HostArray): [HostArray, HostArray] =>
  side === "left" ? [a, b] : [b, a];

const gemm: Routine = {
  name: "gemm",
  choices: { trans: TRANSPOSITIONS, transB: TRANSPOSITIONS },
  check(t, problem) {
    const { dtype, view, batch, n, other, trans: transA, transB } = problem;
    const [left, right, c] = [[...batch, n, n + 4], [n + 4, other], shapeBeside(problem)].map(
      (shape) => t.random.array(dtype, shape),
    );
    const [a, b, out] = [transposed(left, transA), transposed(right, transB), c].map((host) =>
      t.array<Float>(host, view),
    );
    const [alpha, beta] = [factorFor(dtype, 2), factorFor(dtype, -0.5)];
    blas.gemm(a, b, { transA, transB, alpha, beta, out });
    return expectSums(t, problem, out, c.shape, (at) => [
      times(beta, c.at(...at)),
      ...productTerms(alpha, left, right, at),
    ]);
  },
};

const mirrored = (name: "symm" | "hemm", structure: "symmetric" | "hermitian"): Routine => ({
  name,
  choices: { uplo: UPLOS, side: SIDES },
  hasLargeForm: true,
  check(t, problem) {
    const { dtype, view, batch, n, uplo, side } = problem;
    const triangle = { format: "general", structure, uplo } as const;
    const { storage, dense } = randomSquare(t.random, dtype, [...batch, n, n], triangle);
    const shape = shapeBeside(problem);
    const [b, c] = [shape.slice(-2), shape].map((own) => t.random.array(dtype, own));
    const [alpha, beta] = [factorFor(dtype, 2), factorFor(dtype, -0.5)];
    const out = t.array<Float>(c, view);
    blas[name](t.array<Float>(storage, view), t.array<Float>(b, view), {
      uplo,
      side,
      alpha,
      beta,
      out,
    });
    return expectSums(t, problem, out, shape, (at) => [
      times(beta, c.at(...at)),
      ...productTerms(alpha, ...inOrder(problem, dense, b), at),
    ]);
  },
});

const trmm: Routine = {
  name: "trmm",
  choices: { uplo: UPLOS, side: SIDES, diag: DIAGS, trans: TRANSPOSITIONS },
  quick: "float32",
  hasLargeForm: true,
  check(t, problem) {
    const { dtype, view, n, uplo, side, diag, trans } = problem;
    const triangle = { format: "general", structure: "triangular", uplo, diag } as const;
    const { storage, dense } = randomSquare(t.random, dtype, [n, n], triangle);
    const b = t.random.array(dtype, shapeBeside(problem));
    const alpha = factorFor(dtype, 2);
    const out = t.output(dtype, b.shape, view);
    blas.trmm(t.array<Float>(storage, view), t.array<Float>(b, view), {
      uplo,
      side,
      diag,
      trans,
      alpha,
      out,
    });
    const factors = inOrder(problem, transposed(dense, trans), b);
    return expectSums(t, problem, out, b.shape, (at) => productTerms(alpha, ...factors, at));
  },
};

export const PRODUCTS: Routine[] = [
  gemm,
  mirrored("symm", "symmetric"),
  {
    ...mirrored("hemm", "hermitian"),
    dtypes: COMPLEXES,
    quick: "complex64",
  },
  trmm,
];
