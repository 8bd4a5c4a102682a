import { abs, jit, type DType, type GpuArray } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import type { CsrMatrix } from "../index.js";
import { THREADS, TILE } from "../kernels/tiles.js";
import { EMPTY, listOf, productOf, type HostMatrix } from "./host-matrix.js";
import { caseOf, FULL, QUICK, type Trial } from "./trial.js";

export const DTYPES: readonly DType[] = [
  ...(["bool", "int8", "uint16", "int32", "int64", "uint64"] as const),
  ...(["float16", "float32", "float64", "complex64", "complex128"] as const),
];

const repeated = (count: number, length: number): number[] => listOf(count, () => length);

/** Short and empty rows, a row over three tiles, and a tile's worth of empty ones. */
export const mixed = (t: Trial): number[] => [
  ...listOf(60, () => t.below(6) ** 2),
  2 * TILE + 5,
  ...repeated(TILE + 9, 0),
  ...listOf(9, () => t.below(200)),
];

/** The lengths of rows. */
const PATTERNS: Readonly<Record<string, (t: Trial) => number[]>> = {
  "one entry": () => [1],
  "no entries": () => repeated(2 * TILE, 0),
  "rows of one": () => repeated(TILE, 1),
  "rows of five": () => repeated(400, 5),
  "rows of every length to 70": () => listOf(71, (length) => length),
  "rows that end with their tiles": () => repeated(3, TILE - 1),
  "rows whose entries fill their tiles": () => [TILE, TILE - 1, TILE - 1, 0],
  "rows of a tile and more": () => [TILE + 1, 2 * TILE, 3, TILE],
  "a long row between empty ones": () => [...repeated(TILE, 0), 3 * TILE, ...repeated(TILE, 0)],
  "skewed rows": (t) => listOf(500, () => Math.floor(300 * t.uniform() ** 16)),
};

/** Multiplies by a vector, or by a matrix of `width` columns. */
async function expectProduct(
  t: Trial,
  label: string,
  host: HostMatrix,
  width?: number,
): Promise<void> {
  const x = t.values(host.shape[1] * (width ?? 1));
  const [shape, given] = host.shape.map((side) => (width === undefined ? [side] : [side, width]));
  const y = t.matrix(host).matmul(t.array(x).reshape(given));
  await t.expect(`${label}, times [${given.join()}]`, y, productOf(host, x, width), { shape });
}

const sweeping = (widths: readonly (number | undefined)[]) => async (t: Trial) => {
  for (const [label, lengthsOf] of Object.entries(PATTERNS)) {
    const host = t.sample(lengthsOf(t), 37);
    for (const width of widths) await expectProduct(t, label, host, width);
  }
};

export const productCases: ConformanceCase[] = [
  caseOf("a matrix times a vector, for any rows", QUICK, sweeping([undefined])),
  caseOf("a matrix times a few columns, for any rows", QUICK, sweeping([3])),
  caseOf("a matrix times many columns, for any rows", FULL, sweeping([35])),
  caseOf("products under the device's own profile", { tier: "full" }, sweeping([undefined, 5, 35])),

  caseOf("a matrix times any number of columns", FULL, async (t) => {
    const host = t.sample(mixed(t), 20);
    for (const width of [0, 1, 2, 4, 7, 8, 9, 16, 17, 32, 33, 64, 130])
      await expectProduct(t, "mixed rows", host, width);
  }),

  caseOf("rows that run through the tiles of several groups", FULL, async (t) => {
    // A group of the second pass takes a tile for each thread. The first row just fills two groups.
    const host = t.sample([2 * THREADS * TILE + 3, 2, (THREADS + 9) * TILE, 0, 7], 50);
    for (const width of [undefined, 2]) await expectProduct(t, "huge rows", host, width);
  }),

  ...DTYPES.map((dtype) =>
    caseOf(`products of ${dtype}`, { ...FULL, dtype }, async (t) => {
      const host = t.sample(mixed(t), 20);
      for (const width of [undefined, 33]) await expectProduct(t, "mixed rows", host, width);
    }),
  ),

  caseOf("a product has the common dtype, and is then cast to that of out", FULL, async (t) => {
    const host = t.sample([3, 0, 40], 9);
    const a = t.own(t.matrix(host).withData(t.array(host.entries, "int8")));
    for (const dtype of ["float16", "complex64"] as const) {
      const x = t.values(9, dtype);
      await t.expect(dtype, a.matmul(t.array(x, dtype)), productOf(host, x), { dtype });
    }
    const one = t.own(t.matrix(t.sample([2], 1)).withData(t.array([100, 100], "int8")));
    await t.expect("wrapped", one.matmul(t.array([1], "int8"), { out: t.array([0]) }), [-56]);
  }),

  caseOf("x and out may be any views, and may overlap", QUICK, async (t) => {
    const host = t.sample(
      listOf(50, () => t.below(60)),
      50,
    );
    const [a, x] = [t.matrix(host), t.values(150)];
    const shape = [50, 3];
    const blank = (...sides: number[]): GpuArray => t.own(t.device.full(sides, NaN));
    const views = {
      transposed: () => blank(3, 50).T,
      reversed: () => blank(50, 3).slice("::-1", "::-1"),
      inset: () => blank(101, 5).slice("1::2", "1:4"),
    };
    for (const [name, view] of Object.entries(views)) {
      const [given, out] = [view().assign(t.array(x).reshape(shape)), view()];
      t.assert(a.matmul(given, { out }) === out, `${name}: the result is not out`);
      await t.expect(name, out, productOf(host, x, 3), { shape });
      await t.expect(`${name} x`, t.own(given.copy()), x, { shape });
      await t.expect(`${name}, in place`, a.matmul(given, { out: given }), productOf(host, x, 3), {
        shape,
      });
    }
    const [same, column] = [listOf(50, () => x[0]), blank(50, 2).slice("::-1", 1)];
    a.matmul(t.array([x[0]]).broadcastTo(50), { out: column });
    await t.expect("broadcast", column, productOf(host, same));
  }),

  caseOf("empty matrices give zeros", QUICK, async (t) => {
    for (const host of EMPTY)
      for (const width of [undefined, 3]) await expectProduct(t, host.shape.join("×"), host, width);
  }),

  caseOf("a NaN or an infinity reaches only the rows that use it", FULL, async (t) => {
    const lengths = mixed(t);
    const entries = t
      .sample(lengths, 1)
      .entries.map(({ row }) => ({ row, column: row % 3, re: 1, im: 0 }));
    const [a, x] = [t.matrix({ shape: [lengths.length, 3], entries }), [Infinity, 1, NaN]];
    const y = lengths.map((length, row) => (length > 0 ? length * x[row % 3] : 0));
    await t.expect("a vector", a.matmul(t.array(x)), y);
    const wide = t.own(a.matmul(t.array(x).slice(":", null).broadcastTo([3, 3])));
    await t.expect("a matrix", wide.slice(":", 2), y);
  }),

  caseOf("sums of floats are accurate, and repeat bit for bit", FULL, async (t) => {
    const { shape, entries } = t.sample([...mixed(t), 40 * TILE], 30);
    const draw = (): { re: number; im: number } => ({ re: Math.fround(t.uniform()), im: 0 });
    const host = { shape, entries: entries.map((entry) => ({ ...entry, ...draw() })) };
    const a = t.matrix(host);
    for (const width of [1, 3, 35]) {
      const x = listOf(30 * width, draw);
      const [first, second] = [0, 1].map(() =>
        t.own(a.matmul(t.array(x).reshape([30, width]))).reshape(-1),
      );
      const exact = t.array(productOf(host, x, width));
      using excess = t.device.scope(() =>
        abs(first.sub(exact))
          .sub(exact.mul(16 * 2 ** -23))
          .max(),
      );
      t.assert(Number(await excess.item()) <= 0, `${width} columns: a sum is over 16ε out`);
      await t.expect(`${width} columns, again`, second, [
        ...((await first.data()) as Float32Array),
      ]);
    }
  }),

  caseOf("a matrix passes through scope, jit and record", QUICK, async (t) => {
    const host = t.sample([2, 0, TILE], 3);
    const [a, x] = [t.matrix(host), t.values(3)];
    const [given, y] = [t.array(x), productOf(host, x)];
    const times = (factor: number): number[] => y.map(({ re }) => factor * re);
    const doubled = jit((matrix: CsrMatrix) => matrix.withData(matrix.data.mul(2)));
    const product = jit((matrix: CsrMatrix, v: GpuArray) => matrix.matmul(v).add(a.matmul(v)));
    const b = t.own(t.device.scope(() => doubled(doubled(a))));
    await t.expect("jit", product(b, given), times(5));
    const recording = t.own(t.device.record(() => b.matmul(given)));
    b.data.assign(a.data);
    recording.replay();
    await t.expect("replay", recording.result.slice(":"), times(1));
  }),
];
