// The products that tensor cores take. A device without them must give the same answers.
import { ArgumentError, blas, jit, type DType, type GpuArray } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray } from "../../host-array.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";

type Sizes = readonly [m: number, n: number, k: number];

/** Small integers multiply and add exactly at every precision, so any slip shows. */
async function checkExactly(
  t: Trial,
  dtype: DType,
  [m, n, k]: Sizes,
  views: readonly ViewKind[],
  batch: readonly number[] = [],
): Promise<void> {
  const [a, b] = [
    [...batch, m, k],
    [k, n],
  ].map((shape) => HostArray.from(dtype, shape, () => t.random.integer(-3, 3)));
  const [left, right] = [a.values, b.values] as number[][];
  const expected = HostArray.from(dtype, [...batch, m, n], () => 0);
  const sums = expected.values as number[];
  for (const at of sums.keys()) {
    const [row, column] = [Math.floor(at / n), at % n];
    for (let p = 0; p < k; p++) sums[at] += left[row * k + p] * right[p * n + column];
  }
  const out = t.output(dtype, expected.shape, views[2]);
  t.array(a, views[0]).matmul(t.array(b, views[1]), { out, precision: "tf32" });
  await t.expect(out, expected, { label: JSON.stringify([m, n, k, views]) });
}

const DTYPES = ["float16", "float32", "float64"] as const;

/** Each factor by rows and by columns. */
const ORDERS = [
  ["contiguous", "contiguous"],
  ["transposed", "transposed"],
] as const;

export const tensorCoreCases: Case[] = [
  ...forDTypes(DTYPES, ["float16"], (dtype) => ({
    name: "matmul: tensor cores, on ragged sides",
    async run(t) {
      await checkExactly(t, dtype, [23, 35, 37], ["padded", "transposed", "padded"], [2]);
    },
  })),
  // Under this profile a tile of any size fills the device.
  ...forDTypes(DTYPES, [], (dtype) => ({
    name: "matmul: tensor cores, in each size of tile",
    profile: "stress",
    async run(t) {
      for (const sizes of [
        [16, 16, 32],
        [40, 40, 200],
        [72, 56, 40],
        [72, 120, 48],
        [72, 136, 1064],
      ] as const)
        for (const order of ORDERS) await checkExactly(t, dtype, sizes, order);
    },
  })),
  ...forDTypes(DTYPES, [], (dtype) => ({
    name: "matmul: tensor cores, on every view with wide positions",
    profile: "wide",
    async run(t) {
      for (const kind of VIEWS) await checkExactly(t, dtype, [17, 20, 33], [kind, kind, kind], [3]);
    },
  })),
  ...forDTypes(DTYPES, [], (dtype) => ({
    name: "matmul: tensor cores keep NaN and infinities to their own rows and columns",
    async run(t) {
      const [a, b] = [
        [40, 40],
        [40, 40],
      ].map((shape) => t.device.ones(shape, { dtype }));
      a.slice(39, 39).assign(NaN);
      b.slice(39, 39).assign(Infinity);
      await t.expect(
        a.matmul(b, { precision: "tf32" }),
        HostArray.from(dtype, [40, 40], (i, j) => (i === 39 ? NaN : j === 39 ? Infinity : 40)),
      );
    },
  })),
  {
    name: "matmul: float16 is summed in float32, subnormals included",
    tier: "full",
    async run(t) {
      const filled = (x: number): GpuArray => t.device.full([32, 32], x, { dtype: "float16" });
      for (const [x, y] of [
        [2047, 255],
        [2 ** -24, 2 ** -20],
      ]) {
        const out = t.output("float32", [32, 32]);
        filled(x).matmul(filled(y), { out });
        await t.expect(
          out,
          HostArray.from("float32", [32, 32], () => 32 * x * y),
        );
      }
    },
  },
  {
    name: "matmul: tf32 rounds factors to the nearest, if at all",
    tier: "full",
    async run(t) {
      const near = 1 + 2 ** -10 - 2 ** -14;
      const [x, eye] = [t.device.full([64, 64], near), t.device.eye(64)];
      const precision = "tf32";
      for (const product of [x.matmul(eye, { precision }), blas.gemm(eye, x, { precision })]) {
        const expected = HostArray.from("float32", [64, 64], () => near);
        await t.expect(product, expected, { absolute: 2 ** -14 });
      }
      t.throws(ArgumentError, /precision must be "full" or "tf32"/, () =>
        x.matmul(x, { precision: "high" as never }),
      );
    },
  },
  {
    name: "matmul: a map after a float16 product fuses, and one before it is heeded",
    tier: "full",
    async run(t) {
      const x = t.device.ones([32, 32], { dtype: "float16" });
      const [row, bias] = [t.device.arange(32), t.device.arange(32).astype("float16")];
      // No vendor library takes a reversed view.
      const layer = jit((a: GpuArray) => a.matmul(a.slice("::-1")).add(bias).mul(2));
      await t.expect(
        layer(x),
        HostArray.from("float16", [32, 32], (_, j) => 2 * (32 + j)),
      );
      const plain = jit((a: GpuArray) => a.matmul(a.slice("::-1")));
      const launchesOf = (call: () => void): number => {
        const before = t.device.stats().launches;
        call();
        return t.device.stats().launches - before;
      };
      t.equal(
        launchesOf(() => layer(x)),
        launchesOf(() => plain(x)),
        "launches",
      );
      const scaled = jit((a: GpuArray) => a.mul(3).matmul(a).add(row));
      await t.expect(
        scaled(x),
        HostArray.from("float32", [32, 32], (_, j) => 96 + j),
      );
    },
  },
];
