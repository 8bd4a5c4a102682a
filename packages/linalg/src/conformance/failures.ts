// Matrices that fail, and mistakes.
import { ArgumentError, DTypeError, ShapeError, type GpuArray } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import * as linalg from "../index.js";
import { range } from "../matrices.js";
import { expectError, expectValues, on, single, type ErrorClass } from "./expectations.js";
import { HostMatrix } from "./host-matrix.js";

export const failureCases: ConformanceCase[] = [
  single("a failure names its matrix, or spoils only that one", "quick", async (e) => {
    const batch = on(e, [
      [
        [4, 0],
        [0, 9],
      ],
      [
        [4, 2],
        [2, 1],
      ],
    ]);
    await expectError(
      e,
      linalg.LinAlgError,
      /^cholesky: matrix 1 of the batch is not positive/,
      () => linalg.cholesky(batch),
    );
    await expectError(e, linalg.LinAlgError, /^inv: the matrix is singular/, () =>
      linalg.inv(batch.slice(1)),
    );
    await expectValues(e, "cholesky", linalg.cholesky(batch, { check: false }), [
      [
        [2, 0],
        [0, 3],
      ],
      [
        [NaN, NaN],
        [NaN, NaN],
      ],
    ]);
  }),

  single(
    "every solve fails on a zero pivot, and the rest take it as NumPy does",
    "full",
    async (e) => {
      for (const n of [2, 70]) {
        const [a, b] = [
          e.upload([HostMatrix.diagonal(range(n))]).slice(0),
          e.own(e.device.ones(n)),
        ];
        using factors = linalg.luFactor(a);
        const attempts = {
          solve: () => linalg.solve(a, b),
          luSolve: () => linalg.luSolve(factors, b),
          choSolve: () => linalg.choSolve(a, b),
          solveTriangular: () => linalg.solveTriangular(a, b, { upper: true }),
          matrixPower: () => linalg.matrixPower(a, -2),
        };
        for (const [name, attempt] of Object.entries(attempts))
          await expectError(
            e,
            linalg.LinAlgError,
            new RegExp(`^${name}: the matrix is singular`),
            attempt,
          );
        const { sign, logabsdet } = linalg.slogdet(a);
        await expectValues(e, "det", linalg.det(a), 0);
        await expectValues(e, "sign", sign, 0);
        await expectValues(e, "logabsdet", logabsdet, -Infinity);
        await expectValues(e, "cond", linalg.cond(a, { p: 1 }), Infinity);
        await expectValues(
          e,
          "unit diagonal",
          linalg.solveTriangular(a, b, { upper: true, unitDiagonal: true }),
          range(n).map(() => 1),
        );
      }
      const stray = { lu: on(e, [[1]]), pivots: e.own(e.device.array([1], { dtype: "int32" })) };
      await expectError(e, linalg.LinAlgError, /not one of its rows/, () =>
        linalg.luSolve(stray, on(e, [1])),
      );
      await expectValues(
        e,
        "cond",
        linalg.cond(
          on(e, [
            [
              [1, 0],
              [0, 0],
            ],
            [
              [0, 0],
              [0, 0],
            ],
          ]),
        ),
        [Infinity, Infinity],
      );
    },
  ),

  single("an element that is not finite hangs nothing, and is never hidden", "full", async (e) => {
    for (const [n, bad] of [
      [3, NaN],
      [12, Infinity],
      [70, NaN],
    ]) {
      const spoiled = HostMatrix.identity(n).where((i, j) => i !== n - 1 || j !== 0, bad);
      const a = e.upload([HostMatrix.identity(n), spoiled]);
      for (const attempt of [linalg.eigvalsh, linalg.svdvals, linalg.cholesky])
        await expectError(e, linalg.LinAlgError, /matrix 1 of the batch/, () => attempt(a));
      const quiet = { check: false };
      for (const result of [
        linalg.eigvalsh(a, quiet),
        linalg.pinv(a, quiet),
        linalg.inv(a, quiet),
        linalg.qr(a, { mode: "r" }).r,
      ]) {
        const [good, other] = await e.download(result);
        e.assert(
          Number.isFinite(good.norm) && Number.isNaN(other.norm),
          `with ${bad} in ${n}×${n}, the norms are ${good.norm} and ${other.norm}`,
        );
      }
    }
  }),

  single("a mistake names the function and the way out", "quick", async (e) => {
    const [square, wide] = [
      on(e, [
        [1, 0],
        [0, 1],
      ]),
      on(e, [
        [1, 2, 3],
        [4, 5, 6],
      ]),
    ];
    const mistakes: [ErrorClass, RegExp, () => GpuArray][] = [
      [ShapeError, /^inv: a must be square, not of shape \[2, 3\]/, () => linalg.inv(wide)],
      [ShapeError, /^det: a must be a matrix/, () => linalg.det(wide.slice(0))],
      [
        ShapeError,
        /^solve: b must have 2 rows.*batch of vectors/,
        () => linalg.solve(square, wide.T),
      ],
      [
        ShapeError,
        /^lstsq: shapes \[2\] and \[3\] do not broadcast/,
        () => linalg.lstsq(square.broadcastTo([2, 2, 2]), wide.broadcastTo([3, 2, 3])).x,
      ],
      [ArgumentError, /^svdvals: a must be a GpuArray/, () => linalg.svdvals([[1]] as never)],
      [
        ArgumentError,
        /^solveTriangular: upper must be true or false/,
        () => linalg.solveTriangular(square, square, {} as never),
      ],
      [
        ArgumentError,
        /^cholesky: no option "lower"/,
        () => linalg.cholesky(square, { lower: true } as never),
      ],
      [ArgumentError, /^matrixPower: n must be an integer/, () => linalg.matrixPower(square, 0.5)],
      [
        ArgumentError,
        /^pinv: rcond must be a number of at least 0/,
        () => linalg.pinv(square, { rcond: NaN }),
      ],
      [
        DTypeError,
        /^luSolve: pivots must be int32/,
        () => linalg.luSolve({ lu: square, pivots: square.slice(0) as never }, square),
      ],
    ];
    for (const mistake of mistakes) await expectError(e, ...mistake);
  }),
];
