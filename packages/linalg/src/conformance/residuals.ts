// LAPACK's way of testing: what the factors multiply back to, on matrices of chosen spectra.
import type { ConformanceCase } from "@gpuarray/core/conformance";
import { isComplex } from "../dtypes.js";
import * as linalg from "../index.js";
import { MANY } from "../kernels/crews.js";
import { range } from "../matrices.js";
import { caseFor, DTYPES, type Experiment, type Sample } from "./experiment.js";
import { HostMatrix } from "./host-matrix.js";

type Check = (e: Experiment, m: number, n: number) => Promise<void>;

const matricesOf = (samples: Sample[]): HostMatrix[] => samples.map(({ matrix }) => matrix);

const columnOf = (values: readonly number[]): HostMatrix =>
  new HostMatrix(values.length, 1, (i) => values[i]);

function expectSolved(
  e: Experiment,
  name: string,
  samples: Sample[],
  x: HostMatrix[],
  b: HostMatrix,
): void {
  samples.forEach(({ label, matrix }, i) =>
    e.expectNear(`${name} of ${label}`, matrix.times(x[i]), b, matrix.norm * x[i].norm),
  );
}

function expectSpectrum(
  e: Experiment,
  name: string,
  { label, spectrum }: Sample,
  values: HostMatrix,
  n: number,
): void {
  const largest = Math.max(...spectrum.map(Math.abs));
  e.expectNear(`${name} of ${label}`, values.adjoint, columnOf(spectrum).adjoint, largest, n);
}

const checkSolves: Check = async (e, n) => {
  const samples = e.general(n, n, true);
  const [a, b] = [e.upload(matricesOf(samples)), e.noise(n, 3)];
  using factors = linalg.luFactor(a);
  const right = e.upload([b]);
  expectSolved(e, "solve", samples, await e.download(linalg.solve(a, right)), b);
  expectSolved(e, "luSolve", samples, await e.download(linalg.luSolve(factors, right)), b);
  const vector = e.noise(n, 1);
  const xs = await e.download(linalg.solve(a, e.upload([vector]).slice(0, ":", 0)));
  expectSolved(e, "solve for a vector", samples, xs, vector);
  expectSolved(e, "inv", samples, await e.download(linalg.inv(a)), HostMatrix.identity(n));
};

const checkLu: Check = async (e, m, n) => {
  const [samples, k] = [e.general(m, n), Math.min(m, n)];
  const factors = linalg.luFactor(e.upload(matricesOf(samples)));
  const [lus, swaps] = [await e.download(factors.lu), await e.download(factors.pivots)];
  for (const [at, { label, matrix }] of samples.entries()) {
    const order = range(m);
    swaps[at].reals.forEach((p, i) => ([order[i], order[p]] = [order[p], order[i]]));
    const l = new HostMatrix(m, k, (i, j) => (i > j ? lus[at].get(i, j) : Number(i === j)));
    const u = new HostMatrix(k, n, (i, j) => (i <= j ? lus[at].get(i, j) : 0));
    const permuted = new HostMatrix(m, n, (i, j) => matrix.get(order[i], j));
    e.expectNear(`luFactor of ${label}`, l.times(u), permuted, matrix.norm);
    e.assert(
      l.parts.every((part) => Math.abs(part) <= 1.5),
      `luFactor of ${label}: a pivot was not the largest`,
    );
  }
};

const checkCholesky: Check = async (e, n) => {
  const [samples, b] = [e.hermitian(n, true), e.noise(n, 2)];
  const right = e.upload([b]);
  for (const upper of [false, true]) {
    const isRead = (i: number, j: number): boolean => (upper ? i <= j : i >= j);
    const factor = linalg.cholesky(e.upload(matricesOf(samples).map((a) => a.where(isRead, NaN))), {
      upper,
    });
    const factors = await e.download(factor);
    for (const [at, { label, matrix }] of samples.entries()) {
      const l = upper ? factors[at].adjoint : factors[at];
      e.expectNear(`cholesky of ${label}`, l.times(l.adjoint), matrix, matrix.norm);
      e.expectNear(
        `cholesky of ${label} is triangular`,
        l,
        l.where((i, j) => i >= j),
        0,
      );
    }
    expectSolved(
      e,
      "choSolve",
      samples,
      await e.download(linalg.choSolve(factor, right, { upper })),
      b,
    );
    const triangles = e.upload(factors.map((own) => own.where(isRead, NaN)));
    const x = await e.download(
      linalg.solveTriangular(triangles, right, { upper, trans: "conjugate" }),
    );
    const adjoints = samples.map((sample, at) => ({ ...sample, matrix: factors[at].adjoint }));
    expectSolved(e, "solveTriangular", adjoints, x, b);
  }
};

/** Square factors of a very tall matrix would take the host too long to multiply. */
const canBeComplete = (m: number, n: number): boolean => m !== n && Math.max(m, n) <= 200;

const checkQr: Check = async (e, m, n) => {
  const samples = e.general(m, n);
  const a = e.upload(matricesOf(samples));
  const alone = await e.download(linalg.qr(a, { mode: "r" }).r);
  for (const mode of canBeComplete(m, n) ? (["reduced", "complete"] as const) : [undefined]) {
    const factors = linalg.qr(a, { mode });
    const [qs, rs] = [await e.download(factors.q), await e.download(factors.r)];
    for (const [at, { label, matrix }] of samples.entries()) {
      const [q, r] = [qs[at], rs[at]];
      e.assert(
        q.columns === (mode === "complete" ? m : Math.min(m, n)),
        `q of ${label} has ${q.columns} columns`,
      );
      e.expectNear(`qr of ${label}`, q.times(r), matrix, matrix.norm);
      e.expectNear(
        `r of ${label} is triangular`,
        r,
        r.where((i, j) => i <= j),
        0,
      );
      e.expectOrthonormal(`q of ${label}`, q);
      if (mode !== "complete") e.expectNear(`r alone of ${label}`, alone[at], r, 0);
    }
  }
};

const isSorted = (values: number[], sign: number): boolean =>
  values.every((x, i) => i === 0 || sign * x >= sign * values[i - 1]);

const checkEigh: Check = async (e, n) => {
  const [samples, upper] = [e.hermitian(n, false), n % 2 === 0];
  const a = e.upload(
    matricesOf(samples).map((own) => own.where((i, j) => (upper ? i <= j : i >= j), NaN)),
  );
  const { eigenvalues, eigenvectors } = linalg.eigh(a, { upper });
  const [values, vectors] = [await e.download(eigenvalues), await e.download(eigenvectors)];
  const alone = await e.download(linalg.eigvalsh(a, { upper }));
  for (const [at, sample] of samples.entries()) {
    const [{ label, matrix }, v, own] = [sample, vectors[at], values[at].reals];
    e.expectNear(
      `eigh of ${label}`,
      matrix.times(v),
      v.times(HostMatrix.diagonal(own)),
      matrix.norm,
    );
    e.expectOrthonormal(`the eigenvectors of ${label}`, v);
    e.assert(isSorted(own, 1), `the eigenvalues of ${label} do not ascend`);
    expectSpectrum(e, "eigvalsh", sample, alone[at], n);
  }
};

const checkSvd: Check = async (e, m, n) => {
  const samples = e.general(m, n);
  const a = e.upload(matricesOf(samples));
  const alone = await e.download(linalg.svdvals(a));
  for (const fullMatrices of canBeComplete(m, n) ? [false, true] : [false]) {
    const factors = linalg.svd(a, { fullMatrices });
    const [us, ss, vhs] = await Promise.all(
      [factors.u, factors.s, factors.vh].map((x) => e.download(x)),
    );
    for (const [at, sample] of samples.entries()) {
      const [{ label, matrix }, u, s, vh] = [sample, us[at], ss[at].reals, vhs[at]];
      const sides = fullMatrices ? [m, n] : [s.length, s.length];
      e.assert(
        [u.columns, vh.rows].join() === sides.join(),
        `svd of ${label} has the wrong shapes`,
      );
      e.expectNear(
        `svd of ${label}`,
        u.times(HostMatrix.diagonal(s, ...sides)).times(vh),
        matrix,
        matrix.norm,
      );
      e.expectOrthonormal(`u of ${label}`, u);
      e.expectOrthonormal(`v of ${label}`, vh.adjoint);
      e.assert(isSorted([...s, 0], -1), `the singular values of ${label} do not descend to 0`);
      expectSpectrum(e, "svdvals", sample, alone[at], Math.max(m, n));
    }
  }
};

/** The Moore–Penrose conditions pin both the pseudoinverse and the solution of least norm. */
const checkLeastSquares: Check = async (e, m, n) => {
  const samples = e.general(m, n).filter(({ label }) => !label.includes("graded"));
  const [a, b] = [e.upload(matricesOf(samples)), e.noise(m, 2)];
  const fit = linalg.lstsq(a, e.upload([b]));
  const arrays = [linalg.pinv(a), linalg.matrixRank(a), fit.x, fit.rank, fit.s];
  const [inverses, ranks, xs, fitRanks, ss] = await Promise.all(arrays.map((x) => e.download(x)));
  const longest = Math.max(m, n);
  for (const [at, sample] of samples.entries()) {
    const [{ label, matrix, spectrum }, inverse] = [sample, inverses[at]];
    const [rank, projector] = [spectrum.filter((size) => size > 0).length, inverse.times(matrix)];
    const found = [ranks, fitRanks].map((own) => own[at].reals[0]);
    e.assert(
      found.every((own) => own === rank),
      `the rank of ${label} is ${rank}, not ${found.join(" and ")}`,
    );
    e.expectNear(`a·pinv·a of ${label}`, matrix.times(projector), matrix, matrix.norm);
    e.expectNear(`pinv·a·pinv of ${label}`, projector.times(inverse), inverse, inverse.norm);
    e.expectNear(`pinv·a of ${label} is Hermitian`, projector.adjoint, projector, 4, longest);
    e.expectNear(`lstsq of ${label}`, xs[at], inverse.times(b), inverse.norm * b.norm, longest);
    expectSpectrum(e, "lstsq", sample, ss[at], longest);
  }
};

type Sides = readonly [m: number, n: number];

const squares = (...sides: number[]): Sides[] => sides.map((n) => [n, n]);
const bothWays = (...sides: Sides[]): Sides[] =>
  sides.flatMap(([m, n]): Sides[] => [
    [m, n],
    [n, m],
  ]);

/** On both sides of each edge between kernels, panels and pieces. */
const SIZES = {
  small: {
    square: squares(1, 2, 3, 4, 5, 16, 17, 32, 33, 64),
    oblong: bothWays([4, 2], [16, 3], [64, 17]),
  },
  large: { square: squares(65, 128, 129), oblong: bothWays([65, 1], [145, 70], [1025, 3]) },
};

/** Each has more rows than one kind of panel can hold. */
const TALL: Sides[] = [
  [257, 40],
  [1030, 132],
  [2049, 20],
  [4097, 20],
];

const CHECKS: [name: string, check: Check, takesOblongs: boolean][] = [
  ["solve, luSolve and inv leave small residuals", checkSolves, false],
  ["LU factors multiply back", checkLu, true],
  ["Cholesky factors multiply back, and solve", checkCholesky, false],
  ["QR factors are orthonormal and triangular, and multiply back", checkQr, true],
  ["eigenvectors are orthonormal, and leave small residuals", checkEigh, false],
  ["singular vectors are orthonormal for any rank, and multiply back", checkSvd, true],
];

const runAt =
  (check: Check, sizes: readonly Sides[]) =>
  async (e: Experiment): Promise<void> => {
    for (const [m, n] of sizes) await check(e, m, n);
  };

const sweeps = DTYPES.flatMap((dtype) => [
  ...CHECKS.flatMap(([name, check, takesOblongs]) =>
    Object.entries(SIZES).map(([size, { square, oblong }]) =>
      caseFor(
        `${name} (${size}, ${dtype})`,
        dtype,
        { tier: "full", profile: "gpu" },
        runAt(check, takesOblongs ? [...square, ...oblong] : square),
      ),
    ),
  ),
  caseFor(
    `lstsq and pinv give the solution of least norm (${dtype})`,
    dtype,
    { tier: "full" },
    runAt(checkLeastSquares, [...bothWays([4, 3], [70, 16], [90, 67], [1030, 5]), [131, 131]]),
  ),
  // Each check has at least five samples.
  ...CHECKS.map(([name, check]) =>
    caseFor(`${name} (many, ${dtype})`, dtype, { tier: "full", profile: "gpu" }, (e) => {
      e.copies = Math.ceil(MANY / 5);
      return runAt(check, squares(...(isComplex(dtype) ? [5, 6] : [5, 6, 8])))(e);
    }),
  ),
  caseFor(`tall panels factor (${dtype})`, dtype, { tier: "full", profile: "gpu" }, async (e) => {
    await runAt(checkLu, TALL)(e);
    await runAt(checkQr, TALL)(e);
  }),
  caseFor(
    `large matrices factor under the device's own profile (${dtype})`,
    dtype,
    { tier: "full" },
    async (e) => {
      for (const [, check] of CHECKS) await check(e, 70, 70);
    },
  ),
]);

/** A group's kernels, and for the solves BLAS too, at the least cost in compiling. */
const samples = CHECKS.filter(([, check]) => check !== checkLu).map(([name, check]) =>
  caseFor(name, "float32", {}, runAt(check, squares(check === checkSolves ? 70 : 12))),
);

const tiny = caseFor(
  "a tiny matrix's Cholesky factor multiplies back",
  "float32",
  { profile: "gpu" },
  async (e) => {
    const own = e.hermitian(3, true);
    const factors = await e.download(linalg.cholesky(e.upload(matricesOf(own))));
    for (const [at, { label, matrix }] of own.entries())
      e.expectNear(label, factors[at].times(factors[at].adjoint), matrix, matrix.norm);
  },
);

const inRegisters = caseFor(
  "a group solves a small system in registers",
  "float32",
  { profile: "gpu" },
  async (e) => {
    const [own, b] = [e.general(5, 5, true), e.noise(5, 3)];
    expectSolved(
      e,
      "solve",
      own,
      await e.download(linalg.solve(e.upload(matricesOf(own)), e.upload([b]))),
      b,
    );
  },
);

export const residualCases: ConformanceCase[] = [tiny, inRegisters, ...samples, ...sweeps];
