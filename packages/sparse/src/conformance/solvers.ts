import { finfo, isdtype, type Complex, type GpuArray } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import { cg, gmres, type CsrMatrix, type Solution } from "../index.js";
import { denseOf, listOf, productOf, type HostMatrix } from "./host-matrix.js";
import { caseOf, FULL, QUICK, type Trial } from "./trial.js";

type Solver = typeof cg;

const N = 40;

/** Tridiagonal. With no `drift` it is Hermitian, and positive definite for a diagonal of 2 or more. */
function chain(t: Trial, diagonal: (row: number) => number, drift = 0): HostMatrix {
  const [re, im] = isdtype(t.dtype, "complex floating") ? [-0.5, 0.75] : [-1, 0];
  const entries = listOf(N, (row) => [
    { row, column: row - 1, re: re - drift, im },
    { row, column: row, re: diagonal(row), im: 0 },
    { row, column: row + 1, re: re + drift, im: -im },
  ]);
  return {
    shape: [N, N],
    entries: entries.flat().filter(({ column }) => column >= 0 && column < N),
  };
}

const diagonalOf = (values: readonly number[]): HostMatrix => ({
  shape: [values.length, values.length],
  entries: values.map((re, row) => ({ row, column: row, re, im: 0 })),
});

const lengthOf = (x: readonly Complex[]): number =>
  Math.hypot(...x.flatMap(({ re, im }) => [re, im]));

/** In float64, on the host. */
async function residualOf(host: HostMatrix, x: GpuArray, b: readonly Complex[]): Promise<number> {
  const elements = (await x.toArray()) as (number | Complex)[];
  const y = productOf(
    host,
    elements.map((re) => (typeof re === "number" ? { re, im: 0 } : re)),
  );
  return lengthOf(b.map(({ re, im }, i) => ({ re: re - y[i].re, im: im - y[i].im }))) / lengthOf(b);
}

const show = ({ iterations, residual, converged }: Solution): string =>
  JSON.stringify({ iterations, residual: String(residual), converged });

/** A system, and a check of what a solver makes of it. */
interface Problem {
  readonly a: CsrMatrix;
  readonly b: GpuArray;
  readonly expectSolved: (
    label: string,
    pending: Promise<Solution>,
    mostSteps: number,
    rtol?: number,
  ) => Promise<Solution>;
}

function problemOf(t: Trial, host: HostMatrix, scale = 1): Problem {
  const b = t
    .values(host.shape[0])
    .map(({ re, im }) => ({ re: (re + 0.5) * scale, im: im * scale }));
  const expectSolved: Problem["expectSolved"] = async (label, pending, mostSteps, rtol = 1e-5) => {
    const found = t.own(await pending);
    const residual = await residualOf(host, found.x, b);
    const noise = 16 * finfo(t.dtype as "float32").eps;
    t.assert(found.converged && found.iterations <= mostSteps, `${label}: ${show(found)}`);
    t.assert(
      found.x.dtype === t.dtype &&
        found.residual <= rtol &&
        Math.abs(found.residual - residual) <= noise,
      `${label}: ${show(found)}, and the residual of its ${found.x.dtype} x is ${residual}`,
    );
    return found;
  };
  return { a: t.matrix(host), b: t.array(b), expectSolved };
}

function casesOf(name: string, solve: Solver, drift: number): ConformanceCase[] {
  const usual = (t: Trial): HostMatrix => chain(t, () => 2.5, drift);
  return [
    ...(["float32", "float64", "complex64", "complex128"] as const).map((dtype) =>
      caseOf(
        `${name} solves a system of ${dtype}`,
        { ...(dtype === "float32" && solve === cg ? QUICK : FULL), dtype },
        async (t) => {
          const { a, b, expectSolved } = problemOf(t, usual(t));
          const rtol = finfo(dtype).eps * 100;
          await expectSolved("from zeros", solve(a, b, { rtol }), finfo(dtype).bits + 24, rtol);
        },
      ),
    ),

    caseOf(`${name} takes functions, dense matrices, views and a first guess`, FULL, async (t) => {
      const host = usual(t);
      const { a, b, expectSolved } = problemOf(t, host);
      const first = await expectSolved("a matrix", solve(a, b), 30);
      const bits = [...((await first.x.data()) as Float32Array)];
      await t.expect("again", t.own(await solve(a, b)).x.copy(), bits);
      await expectSolved("a guess", solve(a, b, { x0: first.x }), 0);
      await expectSolved("a dense matrix", solve(t.array(denseOf(host)).reshape([N, N]), b), 30);
      const view = t
        .own(t.device.empty(2 * N))
        .slice("::-2")
        .assign(b);
      await expectSolved("views", solve(a, view, { x0: view }), 35);
      let factor = 2;
      const scaled = (x: GpuArray): GpuArray => a.matmul(x).mul(factor);
      t.own(await solve(scaled, b));
      factor = 1;
      await expectSolved("a function that has changed", solve(scaled, b), 30);
    }),

    caseOf(`${name} gains by a preconditioner`, FULL, async (t) => {
      const steep = (row: number): number => 4 + row ** 2;
      const { a, b, expectSolved } = problemOf(t, chain(t, steep, drift));
      const diagonal = t.own(a.diagonal());
      const inverse: CsrMatrix = t.matrix(diagonalOf(listOf(N, (row) => 1 / steep(row))));
      for (const preconditioner of [inverse, (r: GpuArray) => r.div(diagonal)])
        await expectSolved("Jacobi's", solve(a, b, { preconditioner }), 8);
      t.assert(t.own(await solve(a, b)).iterations > 30, "the system is easy without one");
    }),

    caseOf(`${name} counts its steps exactly`, FULL, async (t) => {
      for (const distinct of [1, 3]) {
        const { a, b } = problemOf(t, diagonalOf(listOf(N, (row) => 1 + (row % distinct))));
        const found = t.own(await solve(a, b));
        t.assert(
          found.converged && found.iterations === distinct,
          `${distinct} eigenvalues: ${show(found)}`,
        );
      }
      const { a, b } = problemOf(
        t,
        chain(t, () => 2, drift),
      );
      for (const maxiter of [0, 1, 23]) {
        const found = t.own(await solve(a, b, { maxiter }));
        t.assert(
          !found.converged && found.iterations === maxiter,
          `maxiter ${maxiter}: ${show(found)}`,
        );
      }
    }),

    caseOf(`${name} takes any size of b, even none`, FULL, async (t) => {
      for (const scale of [2 ** -90, 2 ** 100]) {
        const { a, b, expectSolved } = problemOf(t, usual(t), scale);
        await expectSolved(`b of ${scale}`, solve(a, b), 30);
      }
      for (const zeros of [[], [0, 0]]) {
        const [a, x0] = [t.matrix(diagonalOf(zeros.map(() => 2))), t.array(zeros.map(() => 1))];
        const found = t.own(await solve(a, t.array(zeros), { x0 }));
        t.assert(found.converged && found.residual === 0, `${zeros.length} zeros: ${show(found)}`);
        await t.expect("x", found.x, zeros);
      }
    }),

    caseOf(`${name} gives up at a breakdown, a NaN or the limit of precision`, FULL, async (t) => {
      const maxiter = 1e9;
      const hopeless = [
        { diagonal: [0, 0], b: [1, 1] },
        { diagonal: [1, 0], b: [1, 1] },
        { diagonal: [1, NaN], b: [1, 1] },
        { diagonal: [1, 1], b: [1, NaN] },
        { diagonal: [1, 1], b: [1, Infinity] },
      ];
      for (const { diagonal, b } of hopeless) {
        const found = t.own(await solve(t.matrix(diagonalOf(diagonal)), t.array(b), { maxiter }));
        t.assert(
          !found.converged && found.iterations < 50,
          `${diagonal.join()} for ${b.join()}: ${show(found)}`,
        );
      }
      const { a, b } = problemOf(t, usual(t));
      const spoilt = t.own(await solve(a, b, { maxiter, preconditioner: (r) => r.mul(NaN) }));
      t.assert(
        !spoilt.converged && spoilt.iterations === 0,
        `a preconditioner of NaN: ${show(spoilt)}`,
      );
      const found = t.own(await solve(a, b, { maxiter, rtol: 0 }));
      t.assert(
        !found.converged && found.residual < 1e-6 && found.iterations < 500,
        `rtol 0: ${show(found)}`,
      );
    }),
  ];
}

export const solverCases: ConformanceCase[] = [
  ...casesOf("cg", cg, 0),
  ...casesOf("gmres", gmres, 0.25),

  caseOf("gmres keeps its best iterate on a singular system", FULL, async (t) => {
    const a = t.own(t.array([1, -1, 0, -1, 2, -1, 0, -1, 1]).reshape([3, 3]));
    const found = t.own(await gmres(a, t.array([1, 0.3, 0.2])));
    t.assert(!found.converged && found.residual <= 1, show(found));
  }),

  caseOf(
    "gmres needs all its steps for a cyclic shift, and knows when it stalls",
    FULL,
    async (t) => {
      const a = t.matrix({
        shape: [9, 9],
        entries: listOf(9, (row) => ({ row, column: (row + 8) % 9, re: 1, im: 0 })),
      });
      const b = t.array(listOf(9, (row) => Number(row === 0)));
      const [whole, cut] = [t.own(await gmres(a, b)), t.own(await gmres(a, b, { restart: 8 }))];
      t.assert(whole.converged && whole.iterations === 9, `with no restart: ${show(whole)}`);
      t.assert(
        !cut.converged && cut.iterations === 8 && cut.residual === 1,
        `restarted: ${show(cut)}`,
      );
      await t.expect(
        "x",
        whole.x,
        listOf(9, (row) => Number(row === 8)),
      );
    },
  ),
];
