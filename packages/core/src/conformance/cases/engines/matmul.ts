// The all-pairs engine, through matmul.
import { blas, type DType, type Shape } from "../../../index.js";
import { exactly, sumsOf } from "../../bounds.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { broadcastShape, HostArray, range } from "../../host-array.js";
import { ALL_DTYPES, times } from "../../numbers.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";

async function checkMatmul(
  t: Trial,
  dtype: DType,
  shapes: readonly Shape[],
  views: readonly ViewKind[],
): Promise<void> {
  const [a, b] = shapes.map((shape) => t.random.array(dtype, shape));
  const batch = broadcastShape(shapes.map((shape) => shape.slice(0, -2)));
  const [[m, k], [, n]] = shapes.map((shape) => shape.slice(-2));
  const sums = sumsOf(dtype, [...batch, m, n], (...at) => {
    const [outer, [i, j]] = [at.slice(0, -2), at.slice(-2)];
    return range(k).map((p) =>
      times(exactly(a.at(...outer, i, p), dtype), exactly(b.at(...outer, p, j), dtype)),
    );
  });
  const out = t.output(dtype, sums.exact.shape, views[2]);
  t.array(a, views[0]).matmul(t.array(b, views[1]), { out });
  await t.expect(out, sums.exact, { ...sums, label: JSON.stringify([shapes, views]) });
}

const PADDED = ["padded", "padded", "padded"] as const;

export const matmulCases: Case[] = [
  ...underProfiles(["default", "stress"], {
    name: "matmul: sizes on either side of each tile edge",
    async run(t) {
      for (const [m, n, k] of [
        [31, 33, 7],
        [65, 63, 17],
        [32, 32, 16],
        [17, 129, 67],
      ]) {
        await checkMatmul(
          t,
          "float32",
          [
            [m, k],
            [k, n],
          ],
          PADDED,
        );
      }
    },
  }),
  ...VIEWS.flatMap((kind) =>
    underProfiles(kind === "transposed" ? ["default"] : kind === "stepped" ? ["wide"] : [], {
      name: `matmul: ${kind} operands, in broadcast batches`,
      async run(t) {
        await checkMatmul(
          t,
          "float32",
          [
            [20, 12],
            [12, 24],
          ],
          [kind, kind, kind],
        );
        await checkMatmul(
          t,
          "float32",
          [
            [2, 1, 19, 9],
            [3, 9, 21],
          ],
          [kind, "contiguous", "contiguous"],
        );
      },
    }),
  ),
  ...forDTypes(ALL_DTYPES, ["int32", "complex64"], (dtype) => ({
    name: "matmul: sums of products",
    run: (t) =>
      checkMatmul(
        t,
        dtype,
        [
          [3, 24, 40],
          [3, 40, 20],
        ],
        PADDED,
      ),
  })),
  {
    name: "matmul: a long inner axis between few tiles",
    tier: "full",
    profile: "gpu",
    run: (t) =>
      checkMatmul(
        t,
        "float32",
        [
          [17, 3001],
          [3001, 16],
        ],
        ["contiguous", "contiguous", "offset"],
      ),
  },
  {
    name: "matmul: large tiles, at a size that fills a GPU",
    tier: "full",
    profile: "gpu",
    async run(t) {
      const [m, n, k] = [1531, 1412, 36];
      const a = t.device.array(
        Float32Array.from(range(m * k), (at) => Math.floor(at / k) + (at % k)),
        { shape: [m, k] },
      );
      const b = t.device.array(
        Float32Array.from(range(k * n), (at) => (at % n) % 7),
        { shape: [k, n] },
      );
      const product = await a.matmul(b).data();
      const wrong = product.findIndex(
        (value, at) => value !== (Math.floor(at / n) * k + (k * (k - 1)) / 2) * ((at % n) % 7),
      );
      t.equal(wrong, -1, "the first wrong element");
    },
  },
  {
    name: "matmul: vectors, empty inner axes, overlap and many batches",
    async run(t) {
      const { device } = t;
      const a = device.array([
        [1, 2],
        [3, 4],
      ]);
      await t.holds(a.matmul(device.array([1, 0])), [1, 3]);
      await t.holds(device.array([1, 0]).matmul(a), [1, 2]);
      await t.holds(a.slice(0).matmul(a.slice(1)), 11);
      await t.holds(device.ones([2, 2]).matmul(device.ones([]).broadcastTo(2)), [2, 2]);
      await t.holds(a.matmul(a, { out: a }), [
        [7, 10],
        [15, 22],
      ]);
      await t.expect(
        device.empty([3, 20, 0]).matmul(device.empty([3, 0, 20])),
        HostArray.from("float32", [3, 20, 20], () => 0),
      );
      const sixes = await device
        .full([65_536, 1, 1], 2)
        .matmul(device.full([65_536, 1, 1], 3))
        .data();
      t.assert(
        sixes.length === 65_536 && sixes.every((value) => value === 6),
        "a product is not 6",
      );
    },
  },
  {
    name: "matmul: float32 keeps all its bits",
    async run(t) {
      const x = t.device.full([128, 64], 1 + 2 ** -20);
      await t.expect(
        x.matmul(t.device.eye(64), { out: x }),
        HostArray.from("float32", [128, 64], () => 1 + 2 ** -20),
      );
    },
  },
  ...underProfiles(["stress"], {
    name: "matmul: a few rows or columns beside a large matrix",
    async run(t) {
      await checkMatmul(
        t,
        "float32",
        [
          [2, 3, 70],
          [70, 68],
        ],
        PADDED,
      );
      await checkMatmul(
        t,
        "float32",
        [
          [65, 64],
          [2, 64, 2],
        ],
        ["transposed", "offset", "padded"],
      );
    },
  }),
  {
    name: "matmul: a few rows are scaled, and added to out",
    tier: "full",
    async run(t) {
      const [a, b, out] = [
        [4, 64],
        [64, 64],
        [4, 64],
      ].map((shape) => t.device.ones(shape, { dtype: "float16" }));
      blas.gemm(a, b.mul(2048), { alpha: 1 / 1024, beta: 3, out });
      await t.expect(
        out,
        HostArray.from("float16", [4, 64], () => 131),
      );
    },
  },
];
