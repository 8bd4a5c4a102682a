import { ArgumentError, IndexError, jit, put, type GpuArray } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import { cg, csr, fromCoo, type CsrMatrix } from "../index.js";
import { TILE } from "../kernels/tiles.js";
import { listOf } from "./host-matrix.js";
import { caseOf, FULL, QUICK, type Trial } from "./trial.js";

type Use = (a: CsrMatrix, t: Trial) => GpuArray;

const ones = (t: Trial, ...shape: number[]): GpuArray => t.own(t.device.ones(shape));

const PRODUCTS: Use[] = [
  (a, t) => a.matmul(ones(t, a.shape[1])),
  (a, t) => a.matmul(ones(t, a.shape[1], 3)),
];

const OTHER_USES: Use[] = [
  (a) => a.toDense(),
  (a) => a.diagonal(),
  (a) => a.sum(),
  (a) => a.sum({ axis: 0 }),
  (a) => a.sum({ axis: 1 }),
  (a, t) => t.own(a.transpose()).matmul(ones(t, a.shape[0])),
  (a, t) => t.own(a.withData(a.data)).matmul(ones(t, a.shape[1])),
];

const square = (t: Trial, indices: number[], indptr: number[]): CsrMatrix => {
  const side = indptr.length - 1;
  const structure = { indices: t.integers(indices), indptr: t.integers(indptr) };
  return t.own(csr({ data: ones(t, indices.length), ...structure, shape: [side, side] }));
};

const MALFORMED: [indices: number[], indptr: number[], message: RegExp][] = [
  [[0, 1, 2], [0, 2, 1, 3], /^csr: indptr\[2] is less than indptr\[1]/],
  [[0, 1, 2], [1, 2, 3, 3], /^csr: indptr starts at 1\./],
  [[0, 1, 2], [0, 1, 2, 2], /^csr: indptr ends at 2,/],
  [[], [0, 0, 2 ** 30], /^csr: indptr ends at 1073741824,/],
  [[0, 3, 2], [0, 1, 2, 3], /^csr: column 3 is outside/],
  [[0, -1, 2], [0, 1, 2, 3], /^csr: column -1 is outside/],
];

const failingIn = (uses: readonly Use[]) => async (t: Trial) => {
  for (const [indices, indptr, message] of MALFORMED) {
    const a = square(t, indices, indptr);
    for (const use of uses) await t.expectError(IndexError, message, () => t.own(use(a, t)).data());
  }
  await t.expect("a sound matrix", PRODUCTS[0](square(t, [1], [0, 1, 1]), t), [1, 0]);
};

export const failureCases: ConformanceCase[] = [
  caseOf("the products of a malformed matrix are late errors", QUICK, failingIn(PRODUCTS)),
  caseOf("all else from a malformed matrix is a late error", FULL, failingIn(OTHER_USES)),

  caseOf("a structure of random numbers strays nowhere", FULL, async (t) => {
    for (const span of [4 * TILE, 2 ** 32]) {
      const noise = (count: number): number[] => listOf(count, () => t.below(span) - span / 2);
      const a = square(t, noise(2 * TILE), noise(100));
      for (const use of [...PRODUCTS, ...OTHER_USES])
        await t.expectError(IndexError, /^csr: /, () => t.own(use(a, t)).data());
      await t.expectError(IndexError, /^csr: /, () => cg(a, ones(t, 99)));
    }
  }),

  caseOf("an index of 64 bits is checked before it is narrowed", FULL, async (t) => {
    const wide = (...values: bigint[]): GpuArray<"int64"> =>
      t.own(t.device.array(values, { dtype: "int64" }));
    const [data, shape] = [ones(t, 1), [1, 2]];
    for (const [indices, indptr] of [
      [wide(2n ** 32n), wide(0n, 1n)],
      [wide(0n), wide(2n ** 32n, 1n)],
    ]) {
      const a = t.own(csr({ data, indices, indptr, shape }));
      await t.expectError(IndexError, /^csr: /, () => t.own(a.toDense()).data());
    }
    const [inside, outside] = [wide(0n), wide(2n ** 32n)];
    await t.expectError(IndexError, /^fromCoo: row 4294967296 /, () =>
      fromCoo(outside, inside, data, { shape }),
    );
    await t.expectError(IndexError, /^fromCoo: column 4294967296 /, () =>
      fromCoo(inside, outside, data, { shape }),
    );
  }),

  caseOf("a structure cannot be changed once it is checked", QUICK, async (t) => {
    const a = square(t, [1], [0, 1, 1]);
    const copy = t.own(jit((own: CsrMatrix) => own.withData(own.data))(a));
    for (const x of [
      a.indices,
      a.indptr,
      copy.indices,
      copy.indptr.slice("::-1").reshape([3, 1]),
    ]) {
      await t.expectError(ArgumentError, /read-only/, () => x.assign(9));
      await t.expectError(ArgumentError, /read-only/, () => put(x, 0, 9));
    }
  }),
];
