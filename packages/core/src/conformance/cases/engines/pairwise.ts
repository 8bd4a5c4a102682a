// The all-pairs engine, through matmul and cdist.
import { cdist, reduction, type DType, type Shape } from "../../../index.js";
import { exactly, sumsOf } from "../../bounds.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { broadcastShape, HostArray, range } from "../../host-array.js";
import { ALL_DTYPES, magnitude, minus, times, type Element } from "../../numbers.js";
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

const largestGap = reduction({
  map: (a, b) => a.sub(b).abs(),
  identity: 0,
  combine: (s, u) => s.max(u),
});

const signedGap = reduction({
  map: (a, b) => a.sub(b).add(1),
  identity: 0,
  combine: (s, u) => s.add(u),
  finish: (s, n) => s.add(n),
});

export const pairwiseCases: Case[] = [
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
  ...forDTypes(
    ["float32", "float64", "uint8", "int32", "float16", "complex64"],
    ["float32"],
    (dtype) => ({
      name: "cdist: manhattan, sqeuclidean and euclidean",
      async run(t) {
        const [x, y] = [37, 22].map((rows) => t.random.array<DType>(dtype, [rows, 13]));
        const result = dtype.startsWith("float") ? dtype : "float32";
        const gaps = (i: number, j: number): number[] =>
          range(13).map((p) => magnitude(minus(x.at(i, p), y.at(j, p))));
        const distances = (
          metric: "manhattan" | "sqeuclidean" | "euclidean",
          terms: (gaps: number[]) => Element[],
        ): Promise<void> => {
          const sums = sumsOf(result, [37, 22], (i, j) => terms(gaps(i, j)));
          return t.expect(cdist(t.array(x), t.array(y, "transposed"), { metric }), sums.exact, {
            ...sums,
            label: metric,
          });
        };
        await distances("manhattan", (all) => all);
        await distances("sqeuclidean", (all) => all.map((gap) => gap ** 2));
        await distances("euclidean", (all) =>
          all.map((gap) => gap ** 2 / (Math.hypot(...all) || 1)),
        );
      },
    }),
  ),
  ...underProfiles(["stress"], {
    name: "cdist: a user's reduction is a metric, and sees no padding",
    async run(t) {
      const [x, y] = [21, 35].map((rows) =>
        HostArray.from("float32", [rows, 43], () => t.random.integer(0, 100)),
      );
      const gaps = (i: number, j: number): number[] =>
        range(43).map((p) => x.at(i, p) - y.at(j, p));
      const [left, right] = [t.array(x, "padded"), t.array(y, "padded")];
      const largest = HostArray.from("float32", [21, 35], (i, j) =>
        Math.max(...gaps(i, j).map(Math.abs)),
      );
      await t.expect(cdist(left, right, { metric: largestGap }), largest);
      const signed = HostArray.from("float32", [21, 35], (i, j) =>
        gaps(i, j).reduce((sum, gap) => sum + gap + 2, 0),
      );
      await t.expect(cdist(left, right, { metric: signedGap }), signed);
    },
  }),
  {
    name: "cdist: distances come from differences",
    async run(t) {
      const { device } = t;
      await t.holds(cdist(device.array([[512695]]), device.array([[512804]])), [[109]]);
      await t.holds(
        cdist(device.array([[0]], { dtype: "uint8" }), device.array([[200]], { dtype: "uint8" })),
        [[200]],
      );
      const column = cdist(device.array(range(5000), { shape: [5000, 1] }), device.array([[0]]), {
        metric: "manhattan",
      });
      await t.expect(
        column,
        HostArray.from("float32", [5000, 1], (row) => row),
      );
      await t.holds(
        cdist(device.array([range(2048)]), device.zeros([2, 2048]), { metric: "manhattan" }),
        [[2_096_128, 2_096_128]],
      );
      await t.holds(cdist(device.empty([1, 0]), device.empty([1, 0]), { metric: "manhattan" }), [
        [0],
      ]);
    },
  },
];
