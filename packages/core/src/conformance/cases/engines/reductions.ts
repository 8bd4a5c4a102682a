import { argmax, argmin, reduction, sqrt, type DType, type Shape } from "../../../index.js";
import { exactly, sumsOf } from "../../bounds.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { ALL_DTYPES, isInexact, type Element } from "../../numbers.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";

/** Small whole numbers add up exactly in any order, so one element missed or repeated shows. */
async function checkSum(t: Trial, shape: Shape, axis: number[], kind: ViewKind): Promise<void> {
  const host = HostArray.from("float32", shape, () => t.random.integer(1, 100));
  const expected = host.reduce("float32", axis, (values) => values.reduce((a, b) => a + b, 0));
  const out = t.output("float32", expected.shape, kind);
  await t.expect(t.array(host, kind).sum({ axis, out }), expected, {
    label: JSON.stringify([shape, axis, kind]),
  });
}

const indexOfBest =
  (isBetter: (a: Element, b: Element) => boolean) =>
  (values: Element[]): number =>
    values.reduce<number>((best, value, i) => (isBetter(value, values[best]) ? i : best), 0);

const isAbove = (a: Element, b: Element): boolean =>
  typeof a === "object" && typeof b === "object"
    ? a.re > b.re || (a.re === b.re && a.im > b.im)
    : a > b;

const SUM_DTYPES: Partial<Record<string, DType>> = { b: "int32", i: "int64", u: "uint64" };

const moments = reduction({
  map: (x, weight) => [x.mul(weight), x.mul(x), weight.gt(1)],
  identity: [0, 0, 0],
  combine: (a, b) => a.map((part, i) => part.add(b[i])),
  finish: ([weighted, squares, heavy], count) => [weighted.div(count), sqrt(squares), heavy],
});

export const reductionCases: Case[] = [
  ...underProfiles(["default", "stress"], {
    name: "reductions: every length of one axis",
    async run(t) {
      for (const length of [0, 1, 7, 130, 1023, 4096, 20_011])
        await checkSum(t, [length], [0], "contiguous");
    },
  }),
  ...underProfiles(["default", "wide"], {
    name: "reductions: rows, columns and several axes",
    async run(t) {
      for (const axis of [0, 1]) await checkSum(t, [301, 44], [axis], "contiguous");
      await checkSum(t, [700, 3], [0], "offset");
      await checkSum(t, [5, 6, 8], [0, 2], "padded");
      await checkSum(t, [5, 0, 3], [1], "reversed");
    },
  }),
  ...VIEWS.map((kind): Case => ({
    name: `reductions: random shapes and axes of ${kind} views`,
    tier: "full",
    profile: "stress",
    async run(t) {
      for (let round = 0; round < 10; round++) {
        const shape = range(t.random.integer(0, 4)).map(() => t.random.pick([1, 2, 4, 5, 24, 37]));
        await checkSum(
          t,
          shape,
          range(shape.length).filter(() => t.random.pick([true, false])),
          kind,
        );
      }
    },
  })),
  ...forDTypes(ALL_DTYPES, ["bool", "int32", "float16"], (dtype) => ({
    name: "reductions: sum, mean, min, max and their indices",
    profile: "stress",
    async run(t) {
      const host = t.random.array<DType>(dtype, [5, 200]);
      const x = t.array(host);
      const row = (i: number): Element[] => range(200).map((j) => host.at(i, j));
      const sums = sumsOf(SUM_DTYPES[dtype[0]] ?? dtype, [5], (i) =>
        row(i).map((value) => exactly(value, dtype)),
      );
      await t.expect(x.sum({ axis: 1 }), sums.exact, { ...sums, label: "sum" });
      const share = (value: Element): Element =>
        typeof value === "object"
          ? { re: value.re / 200, im: value.im / 200 }
          : Number(value) / 200;
      const means = sumsOf(isInexact(dtype) ? dtype : "float32", [5], (i) => row(i).map(share));
      await t.expect(x.mean({ axis: -1 }), means.exact, { ...means, label: "mean" });

      const [highest, lowest] = [indexOfBest(isAbove), indexOfBest((a, b) => isAbove(b, a))];
      await t.expect(
        x.max({ axis: 1 }),
        host.reduce(dtype, [1], (values) => values[highest(values)]),
        { label: "max" },
      );
      await t.expect(argmin(x, { axis: 1 }), host.reduce("int32", [1], lowest), {
        label: "argmin",
      });
    },
  })),
  {
    name: "reductions: NaN wins, and the first of equals",
    async run(t) {
      const rows = [
        [1, NaN, 3, NaN],
        [-Infinity, -Infinity, -Infinity, -Infinity],
        [0, 7, 2, 7],
      ];
      const x = t.device.array(rows);
      await t.holds(x.max({ axis: 1, keepdims: true }), [[NaN], [-Infinity], [7]]);
      await t.holds(x.min({ axis: 1 }), [NaN, -Infinity, 0]);
      await t.holds(argmax(x, { axis: 1 }), [1, 0, 1]);
      await t.holds(argmax(t.device.array(range(33).map((i) => Number(i === 1 || i === 32)))), 1);
      await t.holds(argmax(x.slice(2, "::-1"), { dtype: "int64" }), 0n);
      await t.holds(x.slice(":0").mean(), NaN);
    },
  },
  ...underProfiles(["stress"], {
    name: "reductions: indices over several axes are flattened in the order given",
    async run(t) {
      const host = HostArray.from("float32", [20, 3, 30], () => t.random.integer(0, 200));
      for (const axis of [
        [0, 2],
        [2, 0],
      ]) {
        await t.expect(
          argmax(t.array(host, "transposed"), { axis }),
          host.reduce("int32", axis, indexOfBest(isAbove)),
        );
      }
    },
  }),
  ...underProfiles(["stress"], {
    name: "reductions: a user's own takes several inputs, tuples and scalars",
    async run(t) {
      const x = t.device.array([[3], [-6]]).broadcastTo([2, 900]);
      using results = moments(x, t.device.array(range(900).map((i) => i % 4)), { axis: 1 });
      t.equal(await Promise.all(results.map((result) => result.toArray())), [
        [4.5, -9],
        [90, 180],
        [450, 450],
      ]);
      await t.holds(moments(x, 2, { axis: 1 })[0], [6, -12]);
    },
  }),
  {
    name: "reductions: the output may lie inside the input",
    async run(t) {
      const x = t.device.ones([300, 300]);
      x.sum({ axis: 1, out: x.slice(0) });
      await t.expect(
        x.slice(0),
        HostArray.from("float32", [300], () => 300),
      );
    },
  },
  {
    name: "reductions: results repeat bit for bit",
    async run(t) {
      const x = t.array(t.random.array("float32", [100_003]));
      const sums = await Promise.all(range(5).map(() => x.sum().item()));
      t.equal(new Set(sums).size, 1, "distinct sums");
    },
  },
  {
    name: "reductions: 20 million ones sum to 20 million, and tenths nearly do",
    tier: "full",
    needs: { bufferBytes: 80e6 },
    async run(t) {
      using x = t.device.ones(20e6);
      await t.holds(x.sum(), 20e6);
      await t.holds(x.mean(), 1);
      await t.expect(x.assign(0.1).sum(), new HostArray("float32", [], [20e6 * Math.fround(0.1)]), {
        ulps: 64,
      });
    },
  },
  ...underProfiles([], {
    name: "reductions: sums of runs that start inside a vector",
    async run(t) {
      const x = t.device.array(range(5000));
      for (const start of range(4)) {
        const total = (4999 * 5000 - start * (start - 1)) / 2;
        await t.holds(x.slice({ start }).sum(), total);
        await t.holds(x.slice({ start }).slice("::-1").sum(), total);
      }
    },
  }),
  ...underProfiles([], {
    name: "reductions: the first of equal extremes wins, even of the worst values",
    async run(t) {
      const rows = [[], [5002], [2600, 5001], [1, 3000]].map((peaks) =>
        range(5003).map((i) => (peaks.includes(i) ? 0 : -Infinity)),
      );
      const x = t.device.array(rows);
      await t.holds(argmax(x, { axis: 1 }), [0, 5002, 2600, 1]);
      await t.holds(argmin(x.T.neg(), { axis: 0 }), [0, 5002, 2600, 1]);
      await t.holds(argmax(x.slice(":", "::-1"), { axis: 1 }), [0, 0, 1, 2002]);
      await t.holds(argmax(x.slice(2)), 2600);
    },
  }),
  {
    name: "reductions: a long tuple down columns takes narrower runs, to fit shared memory",
    tier: "full",
    profile: "gpu",
    async run(t) {
      const shiftedSums = reduction({
        map: (x) => range(9).map((shift) => x.add(shift)),
        identity: range(9).map(() => 0),
        combine: (a, b) => a.map((sum, i) => sum.add(b[i])),
        finish: (sums) => sums[8].sub(sums[1]),
      });
      const sums = shiftedSums(t.device.ones([64, 16], { dtype: "float16" }), { axis: 0 });
      await t.holds(
        sums,
        range(16).map(() => 7 * 64),
      );
    },
  },
];
