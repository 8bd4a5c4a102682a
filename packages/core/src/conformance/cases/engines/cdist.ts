// The all-pairs engine, through cdist.
import { cdist, reduction, type DType } from "../../../index.js";
import { sumsOf } from "../../bounds.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { magnitude, minus, type Element } from "../../numbers.js";
import { place, VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";

/** Small whole numbers make every order of summing exact. */
async function checkLargeTiles(
  t: Trial,
  depths: readonly number[],
  kinds: readonly ViewKind[],
): Promise<void> {
  const device = await t.open({
    profile: { base: "nvidia", tileThreads: 4, fillingGroups: 1, longestUnroll: 2 },
  });
  for (const depth of depths) {
    const [x, y] = [36, 50].map((rows) =>
      HostArray.from("float32", [rows, depth], () => t.random.integer(-9, 9)),
    );
    const folded = (term: (a: number, b: number) => number): HostArray =>
      HostArray.from("float32", [36, 50], (i, j) =>
        range(depth).reduce((sum, p) => sum + term(x.at(i, p), y.at(j, p)), 0),
      );
    for (const kind of kinds) {
      const [a, b] = [x, y].map((host) => place(device, host, kind).view);
      const label = JSON.stringify([depth, kind]);
      await t.expect(
        cdist(a, b, { metric: "dot" }),
        folded((u, v) => u * v),
        { label },
      );
    }
  }
}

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

export const cdistCases: Case[] = [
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
  {
    name: "cdist: stretched tiles, whose last stage is whole or short",
    tier: "full",
    run: (t) => checkLargeTiles(t, [264, 275], ["padded"]),
  },
  {
    name: "cdist: NVIDIA's tiles, shallow and deep, on every kind of view",
    tier: "full",
    run: (t) => checkLargeTiles(t, [3, 8, 24, 61, 272, 277], VIEWS),
  },
];
