// Known answers.
import type { ConformanceCase } from "@gpuarray/core/conformance";
import * as linalg from "../index.js";
import { range } from "../matrices.js";
import { expectError, expectValues, on, single } from "./expectations.js";
import { caseFor, DTYPES } from "./experiment.js";
import { HostMatrix } from "./host-matrix.js";

const known = [
  single("a solve pivots, and takes a vector", "quick", async (e) => {
    const a = on(e, [
      [0, 2],
      [4, 1],
    ]);
    await expectValues(e, "solve", linalg.solve(a, on(e, [6, 7])), [1, 3]);
    await expectValues(
      e,
      "shared matrix",
      linalg.solve(
        a,
        on(e, [
          [[6], [7]],
          [[2], [1]],
        ]),
      ),
      [
        [[1], [3]],
        [[0], [1]],
      ],
    );
    await expectValues(e, "det", linalg.det(a), -8);
  }),

  single("least squares of a deficient matrix has the least norm", "full", async (e) => {
    const [a, b] = [
      on(e, [
        [1, 1],
        [2, 2],
        [3, 3],
      ]),
      on(e, [2, 4, 6]),
    ];
    const { x, rank, s } = linalg.lstsq(a, b);
    await expectValues(e, "x", x, [1, 1]);
    await expectValues(e, "rank", rank, 1);
    await expectValues(e, "s", s, [Math.sqrt(28), 0], 1);
    await expectValues(
      e,
      "rcond",
      linalg.matrixRank(
        on(e, [
          [1, 0],
          [0, 0.01],
        ]),
        { rcond: 0.1 },
      ),
      1,
    );
  }),

  single("ranks and fits hold where a singular value overflows", "full", async (e) => {
    const a = on(e, [
      [3e38, 3e38],
      [3e38, -3e38],
    ]);
    await expectValues(e, "rank", linalg.matrixRank(a), 2);
    await expectValues(e, "cond", linalg.cond(a), 1);
    const [ones, b] = [e.device.ones([100, 1]), e.device.full(100, 1e38)].map((x) => e.own(x));
    await expectValues(e, "lstsq", linalg.lstsq(ones, b).x, [1e38]);
  }),

  single("determinants overflow only if the result does", "full", async (e) => {
    const a = e.upload(
      [
        [1e30, 1e30, 1e-30, -2e-30],
        [1e30, 1e30, 1, 1],
      ].map((own) => HostMatrix.diagonal(own)),
    );
    const { sign, logabsdet } = linalg.slogdet(a);
    await expectValues(e, "det", linalg.det(a), [-2, Infinity]);
    await expectValues(e, "sign", sign, [-1, 1]);
    await expectValues(e, "logabsdet", logabsdet, [Math.LN2, 60 * Math.LN10]);
  }),

  single(
    "the identity and Wilkinson's matrices have orthonormal eigenvectors",
    "full",
    async (e) => {
      for (const n of [21, 101]) {
        const wilkinson = new HostMatrix(n, n, (i, j) =>
          i === j ? Math.abs(i - (n - 1) / 2) : Number(Math.abs(i - j) === 1),
        );
        const matrices = [HostMatrix.identity(n), wilkinson, new HostMatrix(n, n, () => 1)];
        const { eigenvalues, eigenvectors } = linalg.eigh(e.upload(matrices));
        const [values, vectors] = [await e.download(eigenvalues), await e.download(eigenvectors)];
        for (const [at, v] of vectors.entries()) {
          e.expectOrthonormal(`matrix ${at} of side ${n}`, v);
          e.expectNear(
            `matrix ${at} of side ${n}`,
            matrices[at].times(v),
            v.times(HostMatrix.diagonal(values[at].reals)),
            matrices[at].norm,
          );
        }
      }
    },
  ),

  single("norms and condition numbers are NumPy's", "full", async (e) => {
    const a = on(e, [
      [3, 0],
      [-4, 5],
    ]);
    const [greatest, least] = [Math.sqrt(45), Math.sqrt(5)];
    const norms = [
      ["fro", Math.sqrt(50), 50 / 15],
      ["nuc", greatest + least, 80 / 15],
      [1, 7, 4.2],
      [-1, 5, 1],
      [2, greatest, 3],
      [-2, least, 1 / 3],
      [Infinity, 9, 4.2],
      [-Infinity, 3, 1],
    ] as const;
    for (const [ord, norm, cond] of norms) {
      await expectValues(e, `norm ${ord}`, linalg.matrixNorm(a, { ord }), norm);
      await expectValues(e, `cond ${ord}`, linalg.cond(a, { p: ord }), cond);
    }
    await expectValues(
      e,
      "keepdims",
      linalg.matrixNorm(on(e, [[3e30, 4e30]]), { keepdims: true }),
      [[5e30]],
    );
  }),

  single("powers and exponentials are right at any scale", "full", async (e) => {
    const a = e.own(
      e.device.array(
        [
          [1, 1],
          [1, 0],
        ],
        { dtype: "int32" },
      ),
    );
    await expectValues(e, "a^10", linalg.matrixPower(a, 10), [
      [89, 55],
      [55, 34],
    ]);
    await expectValues(e, "a^0", linalg.matrixPower(a, 0), [
      [1, 0],
      [0, 1],
    ]);
    await expectValues(e, "a^-3", linalg.matrixPower(a, -3), [
      [-1, 2],
      [2, -3],
    ]);
    const inputs = [
      [
        [0, 1e30],
        [0, 0],
      ],
      [
        [-1e30, 0],
        [0, -1e30],
      ],
      [
        [1, 1e5],
        [0, -1],
      ],
      [
        [1e-30, 0],
        [0, 0],
      ],
    ];
    const results = [
      [
        [1, 1e30],
        [0, 1],
      ],
      [
        [0, 0],
        [0, 0],
      ],
      [
        [Math.E, 1e5 * Math.sinh(1)],
        [0, 1 / Math.E],
      ],
      [
        [1, 0],
        [0, 1],
      ],
    ];
    await expectValues(e, "expm", linalg.expm(on(e, inputs)), results);
    const stiff = [
      [
        [-1e8, 0],
        [0, 1],
      ],
      [
        [1, 1e17],
        [0, 1],
      ],
      [
        [-1e7, 1e7],
        [1e7, -1e7],
      ],
    ];
    const settled = [
      [
        [0, 0],
        [0, Math.E],
      ],
      [
        [Math.E, 1e17 * Math.E],
        [0, Math.E],
      ],
      [
        [0.5, 0.5],
        [0.5, 0.5],
      ],
    ];
    await expectValues(e, "stiff", linalg.expm(on(e, stiff)), settled);
    await expectValues(e, "overflow", linalg.expm(on(e, [[1000]])), [[Infinity]]);
    const rates = range(70).map((i) => (i % 2) - 1e6 * ((i + 1) % 2));
    const [wide] = await e.download(linalg.expm(e.upload([HostMatrix.diagonal(rates)])));
    e.expectNear("large and stiff", wide, HostMatrix.diagonal(rates.map(Math.exp)), Math.E / 70);
    const large = e.upload([HostMatrix.identity(70).scaled(-1e30)]);
    await expectError(e, linalg.LinAlgError, /^expm: matrix 0 .*too large/, () =>
      linalg.expm(large),
    );
  }),
];

/** The exponential and the determinant of a matrix whose eigenvalues are known. */
const functionsOfSpectra = DTYPES.map((dtype) =>
  caseFor(
    `expm and slogdet follow the eigenvalues (${dtype})`,
    dtype,
    { tier: "full", profile: "gpu" },
    async (e) => {
      for (const n of [3, 17, 65]) {
        const [q, spectrum] = [
          e.orthonormal(n, n),
          range(n).map((i) => (i === 0 ? -5 : 1 + (3 * i) / n)),
        ];
        const withSpectrum = (values: number[]): HostMatrix =>
          q.times(HostMatrix.diagonal(values)).times(q.adjoint);
        const [a, exact] = [
          e.upload([withSpectrum(spectrum)]),
          withSpectrum(spectrum.map(Math.exp)),
        ];
        const { sign, logabsdet } = linalg.slogdet(a);
        const [[power], [unit], [size]] = await Promise.all(
          [linalg.expm(a), sign, logabsdet].map((x) => e.download(x)),
        );
        const logarithm = spectrum.reduce((sum, x) => sum + Math.log(Math.abs(x)), 0);
        e.expectNear(`expm of side ${n}`, power, exact, exact.norm);
        e.expectNear(`sign of side ${n}`, unit, HostMatrix.diagonal([-1]), 1, n);
        e.expectNear(`logabsdet of side ${n}`, size, HostMatrix.diagonal([logarithm]), 1, n);
      }
    },
  ),
);

export const answerCases: ConformanceCase[] = [...known, ...functionsOfSpectra];
