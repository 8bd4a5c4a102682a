// Making matrices, and what is read off them.
import {
  imag,
  jit,
  type Complex,
  type DType,
  type GpuArray,
  type IntegerDType,
} from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import { csr, fromCoo, fromDense, type CsrMatrix } from "../index.js";
import {
  denseOf,
  EMPTY,
  indptrOf,
  listOf,
  sortedOf,
  sumsAt,
  type Entry,
  type HostMatrix,
} from "./host-matrix.js";
import { DTYPES, mixed } from "./products.js";
import { caseOf, FULL, QUICK, type Trial } from "./trial.js";

async function expectMatrix(
  t: Trial,
  label: string,
  a: CsrMatrix,
  host: HostMatrix,
): Promise<void> {
  const { shape, entries } = host;
  const form = [...t.own(a).shape, a.nnz].join();
  t.assert(form === [...shape, entries.length].join(), `${label}: its sides and nnz are ${form}`);
  const [columns, whole] = [entries.map(({ column }) => column), { dtype: "int32" } as const];
  await t.expect(`${label}: indptr`, a.indptr, indptrOf(host), whole);
  await t.expect(`${label}: indices`, a.indices, columns, whole);
  await t.expect(`${label}: data`, a.data, entries);
}

/** One entry for each place that `isKept`, in order. */
function gathered(host: HostMatrix, isKept: (entry: Entry) => boolean): HostMatrix {
  const [{ shape }, width] = [host, host.shape[1]];
  const all = denseOf(host).map((x, i) => ({
    row: Math.floor(i / width),
    column: i % width,
    ...x,
  }));
  return { shape, entries: all.filter(isKept) };
}

async function expectFromCoo(t: Trial, host: HostMatrix): Promise<void> {
  const { shape } = host;
  const keyed = host.entries.map((entry) => ({ ...entry, key: t.uniform() }));
  const shuffled = keyed.sort((a, b) => a.key - b.key);
  const rows = t.integers(shuffled.map(({ row }) => row));
  const columns = t.integers(shuffled.map(({ column }) => column));
  const values = t.array(shuffled);
  const pending = fromCoo(rows, columns, values, { shape });
  // It sees its operands as they were at the call.
  for (const x of [rows, columns, values]) x.dispose();
  const places = new Set(shuffled.map(({ row, column }) => [row, column].join()));
  const summed = gathered(host, ({ row, column }) => places.has([row, column].join()));
  await expectMatrix(t, "fromCoo", await pending, summed);
}

async function expectDenseBothWays(t: Trial, host: HostMatrix): Promise<void> {
  const { shape } = host;
  const dense = t.matrix(host).toDense();
  await t.expect("toDense", dense, denseOf(host), { shape });
  const view = t.own(dense.copy({ order: "F" }));
  const pending = fromDense(view);
  view.dispose();
  await expectMatrix(
    t,
    "fromDense",
    await pending,
    gathered(host, ({ re, im }) => re !== 0 || im !== 0),
  );
}

async function expectTranspose(t: Trial, host: HostMatrix): Promise<void> {
  const [rows, columns] = host.shape;
  const swapped = host.entries.map((entry) => ({ ...entry, row: entry.column, column: entry.row }));
  await expectMatrix(
    t,
    "transpose",
    t.matrix(host).transpose(),
    sortedOf([columns, rows], swapped),
  );
}

async function expectSums(t: Trial, host: HostMatrix): Promise<void> {
  const [a, { shape, entries }] = [t.matrix(host), host];
  const sumsBy = (axis: "row" | "column", length: number, terms = entries): Complex[] =>
    sumsAt(
      length,
      terms.map((entry) => [entry[axis], entry]),
    );
  const total = sumsAt(
    1,
    entries.map((entry) => [0, entry]),
  );
  const onDiagonal = entries.filter(({ row, column }) => row === column);
  const { dtype } = t.own(a.data.sum());
  await t.expect("sum", a.sum(), total, { dtype, shape: [] });
  await t.expect("row sums", a.sum({ axis: -1 }), sumsBy("row", shape[0]), { dtype });
  await t.expect("column sums", a.sum({ axis: 0 }), sumsBy("column", shape[1]), { dtype });
  await t.expect("diagonal", a.diagonal(), sumsBy("row", Math.min(...shape), onDiagonal));
}

async function expectAll(t: Trial, host: HostMatrix): Promise<void> {
  for (const check of [expectFromCoo, expectDenseBothWays, expectTranspose, expectSums])
    await check(t, host);
}

const small = (t: Trial, columns: number): HostMatrix =>
  t.sample(
    listOf(12, () => t.below(4) ** 2),
    columns,
  );

const byDType = (dtype: DType): ConformanceCase =>
  caseOf(`making, transposing and summing matrices of ${dtype}`, { ...FULL, dtype }, (t) =>
    expectAll(t, small(t, 9)),
  );

export const constructionCases: ConformanceCase[] = [
  caseOf("unsorted columns that repeat add up, and an empty row is zeros", QUICK, async (t) => {
    const [indices, indptr] = [t.integers([1, 0, 1]), t.integers([0, 3, 3])];
    const a = t.own(csr({ data: t.array([2, 5, 3]), indices, indptr, shape: [2, 2] }));
    await t.expect("toDense", a.toDense(), [5, 5, 0, 0], { shape: [2, 2] });
  }),

  caseOf("coordinates in any order give sorted rows, which transpose", FULL, async (t) => {
    const host = small(t, 9);
    await expectFromCoo(t, host);
    await expectTranspose(t, host);
  }),

  ...DTYPES.map(byDType),

  caseOf("making, transposing and summing tall and wide matrices", FULL, async (t) => {
    await expectAll(t, t.sample(mixed(t), 70));
    await expectAll(t, small(t, 3000));
  }),

  caseOf("making, transposing and summing matrices with no entries", FULL, async (t) => {
    for (const host of EMPTY) await expectAll(t, host);
  }),

  caseOf("a NaN is an entry, and stays off the diagonal", FULL, async (t) => {
    const a = t.own(await fromDense(t.array([1, NaN, -0, 2]).reshape([2, 2])));
    await t.expect("diagonal", a.diagonal(), [1, 2]);
    await t.expect("data", a.data, [1, NaN, 2]);
    const z = t.own(await fromDense(t.array([Infinity], "complex64").reshape([1, 1])));
    await t.expect("an infinite part", imag(t.own(z.diagonal())), [0]);
  }),

  caseOf("a matrix is made from views of any integers, and shares nothing", FULL, async (t) => {
    for (const dtype of ["uint8", "int64"] as const) {
      const whole = (values: number[]): GpuArray<IntegerDType> =>
        t.own(t.integers(values).astype(dtype));
      const [data, indices, indptr] = [t.array([7]), whole([2, 9, 0]), whole([2, 1, 0])];
      const views = {
        data: data.broadcastTo(2),
        indices: indices.slice("::2"),
        indptr: indptr.slice("::-1"),
      };
      const a = csr({ ...views, shape: [2, 3] });
      for (const x of [data, indices, indptr]) x.assign(100);
      const b = t.own(a.withData(a.data));
      a.dispose();
      await t.expect(dtype, b.toDense(), [0, 0, 7, 7, 0, 0], { shape: [2, 3] });
    }
  }),

  caseOf("all that is not async works inside jit and record", FULL, async (t) => {
    const [data, indices, indptr] = [
      t.array([2, 5, 3]),
      t.integers([1, 0, 1]),
      t.integers([0, 2, 3]),
    ];
    const all = (values: GpuArray): { a: CsrMatrix; rest: GpuArray } => {
      const a = csr({ data: values, indices, indptr, shape: [2, 2] }).transpose();
      const parts = [a.toDense().sum(), a.sum(), a.diagonal(), a.sum({ axis: 0 })];
      return { a, rest: parts.reduce((sum, part) => sum.add(part)) };
    };
    const recording = t.own(t.device.record(() => all(data)));
    data.mul(10, { out: data });
    recording.replay();
    for (const { a, rest } of [jit(all)(data), recording.result]) {
      await t.expect("the rest", rest, [320, 260]);
      await t.expect("the matrix", t.own(a).toDense(), [50, 0, 20, 30], { shape: [2, 2] });
    }
  }),
];
