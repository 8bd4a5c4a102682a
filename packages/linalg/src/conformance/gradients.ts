// The gradient rules, against differences, and where matrices are singular.
import {
  all,
  diag,
  grad,
  isfinite,
  square,
  UnsupportedError,
  type GpuArray,
  type Shape,
} from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import * as linalg from "../index.js";
import { identityLike, sidesOf, transposed } from "../matrices.js";
import { expectError, expectValues, on, single } from "./expectations.js";

type Sample = [shapes: Shape[], fn: (...arrays: GpuArray[]) => GpuArray | GpuArray[]];

/** Its diagonal dominates, and climbs, so that it is well conditioned and its spectrum has no ties. */
function spread(a: GpuArray): GpuArray {
  const [m, n] = sidesOf(a);
  const steps = a.device.arange(1, Math.max(m, n) + 1).astype(a.dtype);
  return a.mul(0.75 / n).add(diag(steps).slice({ stop: m }, { stop: n }));
}

const [BATCH, SQUARE] = [
  [2, 3, 3],
  [4, 4],
];
const FLAGS = [false, true];

const systems = (solve: (a: GpuArray, b: GpuArray) => GpuArray[]): Sample[] => [
  [[BATCH, [3]], (a, b) => solve(spread(a), b)],
  [[SQUARE, [2, 4, 2]], (a, b) => solve(spread(a), b)],
];

/** They hide the signs of vectors, which are arbitrary. */
const squares = (results: object): GpuArray[] =>
  Object.values(results).map((x: GpuArray) => square(x));

const SAMPLES: Record<string, Sample[]> = {
  solve: systems((a, b) => [linalg.solve(a, b)]),
  choSolve: systems((a, b) => FLAGS.map((upper) => linalg.choSolve(a, b, { upper }))),
  solveTriangular: systems((a, b) => [
    linalg.solveTriangular(a, b, { upper: false }),
    linalg.solveTriangular(a, b, { upper: true, trans: "transpose", unitDiagonal: true }),
  ]),
  inv: [[[BATCH], (a) => linalg.inv(spread(a))]],
  matrixPower: [[[BATCH], (a) => [-2, 3].map((n) => linalg.matrixPower(spread(a).mul(0.5), n))]],
  det: [[[BATCH], (a) => linalg.det(a)]],
  slogdet: [[[BATCH], (a) => linalg.slogdet(spread(a).neg()).logabsdet]],
  cholesky: [[[BATCH], (a) => FLAGS.map((upper) => linalg.cholesky(spread(a), { upper }))]],
  eigh: FLAGS.map((upper) => [[BATCH], (a) => squares(linalg.eigh(spread(a), { upper }))]),
  eigvalsh: [[[SQUARE], (a) => linalg.eigvalsh(spread(a))]],
  svd: [BATCH, [4, 2], [2, 4]].map((shape) => [
    [shape],
    (a) => squares(linalg.svd(spread(a), { fullMatrices: false })),
  ]),
  svdvals: [
    [[[2, 4, 3]], (a) => [spread(a), transposed(spread(a))].map((own) => linalg.svdvals(own))],
  ],
  matrixNorm: [
    [
      [BATCH],
      (a) => (["fro", "nuc", 2, -1] as const).map((ord) => linalg.matrixNorm(spread(a), { ord })),
    ],
  ],
};

const slope = (fn: (a: GpuArray) => GpuArray): typeof fn => grad((a: GpuArray) => fn(a).sum());

export const gradientCases: ConformanceCase[] = [
  ...Object.entries(SAMPLES).map(([name, samples]): ConformanceCase => ({
    name: `linalg: the gradients of ${name} agree with differences`,
    tier: "full",
    needs: { reference: true },
    async run({ checkGradient }) {
      for (const [shapes, fn] of samples)
        for (const order of [1, 2] as const) await checkGradient(fn, shapes, { order });
    },
  })),

  single("gradients of large, singular and tied matrices", "full", async (e) => {
    const singular = on(e, [
      [1, 2],
      [2, 4],
    ]);
    const cofactors = slope(linalg.det)(singular).sub(
      on(e, [
        [4, -2],
        [-2, 1],
      ]),
    );
    await expectValues(e, "det", cofactors.abs().max().gt(1e-5).astype("float32"), 0);
    const identity = identityLike(singular);
    await expectValues(e, "equal eigenvalues", slope((a) => linalg.eigh(a).eigenvalues)(identity), [
      [1, 0],
      [0, 1],
    ]);
    const polar = (a: GpuArray): GpuArray => {
      const { u, vh } = linalg.svd(a);
      return u.matmul(vh).slice(0, 1);
    };
    const isFinite = all(isfinite(slope(polar)(identity))).astype("float32");
    await expectValues(e, "vectors of equal singular values", isFinite, 0);
    const uneven = slope(linalg.det)(diag(on(e, [1e4, 1e-4, 0]))).sub(diag(on(e, [0, 0, 1])));
    await expectValues(
      e,
      "det, at uneven scales",
      uneven.abs().max().gt(1e-5).astype("float32"),
      0,
    );
    await expectError(e, linalg.LinAlgError, /^inv: /, () => slope(linalg.inv)(singular));

    const large = spread(e.device.random({ seed: 1 }).uniform([70, 70]));
    const logDet = slope((a) => linalg.slogdet(a).logabsdet)(large);
    await expectValues(
      e,
      "a large slogdet",
      transposed(logDet)
        .matmul(large)
        .sub(identityLike(large))
        .abs()
        .max()
        .gt(1e-5)
        .astype("float32"),
      0,
    );
    try {
      slope((a) => linalg.qr(a).r)(singular);
      e.assert(false, "qr has no rule, but gave a gradient");
    } catch (error) {
      e.assert(
        error instanceof UnsupportedError && /qr.*customVjp/.test(error.message),
        String(error),
      );
    }
  }),
];
