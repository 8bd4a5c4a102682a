import {
  bincount,
  compress,
  IndexError,
  nonzero,
  searchsorted,
  ShapeError,
  type DType,
} from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { coordinatesOf, HostArray, range } from "../../host-array.js";
import { ALL_DTYPES } from "../../numbers.js";
import { samplesOf } from "../../samples.js";
import { compare } from "../ordering/lines.js";

export const searchingCases: Case[] = [
  ...underProfiles(["stress"], {
    name: "indexing: nonzero lists coordinates in row-major order",
    async run(t) {
      for (const [shape, choices] of [
        [
          [7, 30],
          [0, -0, 2, NaN],
        ],
        [[3, 2, 5], [1]],
        [[9], [0]],
        [[2, 0], [1]],
      ]) {
        const host = HostArray.from("float32", shape, () => t.random.pick(choices));
        const found = range(host.values.length).filter((i) => host.values[i] !== 0);
        using axes = await nonzero(t.array(host));
        t.equal(axes.length, shape.length, "vectors");
        for (const [axis, actual] of axes.entries()) {
          const expected = found.map((flat) => coordinatesOf(flat, shape)[axis]);
          await t.expect(actual, HostArray.vector("int32", expected));
        }
      }
    },
  }),
  ...underProfiles([], {
    name: "indexing: compress keeps the slices where a condition holds",
    async run(t) {
      const [mask, host] = [t.random.array("bool", [3001]), t.random.array("float32", [2, 3001])];
      const kept = range(3001).filter((i) => mask.values[i]);
      const [condition, x] = [t.array(mask, "reversed"), t.array(host, "transposed")];
      await t.expect(
        await compress(condition, x, { axis: -1 }),
        HostArray.from("float32", [2, kept.length], (row, i) => host.at(row, kept[i])),
      );
      const flattened = kept.map((i) => host.values[i]);
      await t.expect(await compress(condition, x), HostArray.vector("float32", flattened));
      t.equal((await compress(condition.slice(":0"), x, { axis: 0 })).shape, [0, 3001]);
    },
  }),
  {
    name: "indexing: bincount counts and weighs",
    tier: "full",
    profile: "stress",
    async run(t) {
      const host = HostArray.from("uint8", [3000], (i) =>
        i > 0 ? t.random.integer(0, 20) * 3 : 60,
      );
      const weights = HostArray.from("float32", [3000], () => t.random.integer(-9, 9) / 4);
      const totals = (dtype: DType, bins: number, weigh: (i: number) => number): HostArray =>
        HostArray.from(dtype, [bins], (bin) =>
          host.values.reduce((sum, x, i) => (x === bin ? sum + weigh(i) : sum), 0),
        );
      const x = t.array<"uint8">(host, "stepped");
      await t.expect(
        await bincount(x, { minlength: 5 }),
        totals("int32", 61, () => 1),
      );
      await t.expect(
        await bincount(x, { weights: t.array(weights, "reversed"), minlength: 70 }),
        totals("float32", 70, (i) => weights.values[i]),
      );
      await t.holds(await bincount(x.slice(":0"), { minlength: 2, dtype: "int64" }), [0n, 0n]);
      await t.holds(await bincount(x.slice(":0")), []);
      const negative = t.device.array([1, -2], { dtype: "int32" });
      await t.rejects(IndexError, /bincount: there is no bin -2/, bincount(negative));
    },
  },
  {
    name: "indexing: functions that wait see their operands as at the call, and leak nothing",
    tier: "full",
    async run(t) {
      const device = await t.open();
      const pending = device.scope(() => {
        const x = device.array([2, 0, 2, 1], { dtype: "int32" });
        const started = [
          nonzero(x, { dtype: "int64" }).then(([indices]) => indices),
          compress(x, x),
          bincount(x, { weights: x, dtype: "int32" }),
        ];
        x.assign(0);
        return started;
      });
      const arrays = await Promise.all(pending);
      t.equal(await Promise.all(arrays.map((array) => array.toArray())), [
        [0n, 2n, 3n],
        [2, 2, 1],
        [0, 1, 4],
      ]);
      arrays.forEach((array) => array.dispose());
      t.equal(device.memory().live, 0, "live bytes");
    },
  },
  ...forDTypes(ALL_DTYPES, ["float32"], (dtype) => ({
    name: "indexing: searchsorted finds either side of equal elements, with NaN last",
    async run(t) {
      const values = samplesOf(t, dtype, 60);
      const line = [...values.values, ...values.values].slice(0, -90).sort(compare);
      const sorted = t.array(HostArray.vector(dtype, line), "reversed");
      for (const [side, bound] of [
        ["left", 0],
        ["right", 1],
      ] as const) {
        const before = values.map(
          (value) => line.filter((x) => Math.sign(compare(x, value)) < bound).length,
          "int32",
        );
        await t.expect(searchsorted(sorted, t.array(values), { side }), before, { label: side });
      }
    },
  })),
  ...underProfiles([], {
    name: "indexing: searchsorted takes scalars, other dtypes, an empty vector and itself as out",
    async run(t) {
      const sorted = t.device.array([1, 3, 3, 5], { dtype: "int32" });
      await t.holds(searchsorted(sorted, 3, { side: "right", dtype: "int64" }), 3n);
      await t.holds(searchsorted(sorted, t.device.array([[3.5], [NaN]])), [[3], [4]]);
      await t.holds(searchsorted(sorted.slice(":0"), sorted.slice(":2")), [0, 0]);
      await t.holds(searchsorted(sorted, sorted, { out: sorted }), [0, 1, 1, 3]);
    },
  }),
  {
    name: "indexing: searches refuse bad shapes",
    async run(t) {
      const x = t.device.empty([2, 3], { dtype: "int32" });
      const [row, column] = [x.slice(0), x.slice(":", 0)];
      t.throws(ShapeError, /searchsorted: sorted must be a vector/, () => searchsorted(x, 1));
      await t.rejects(ShapeError, /nonzero: a 0-D array/, nonzero(x.slice(0, 0)));
      await t.rejects(ShapeError, /compress: .*at most 2/, compress(row, x, { axis: 0 }));
      await t.rejects(ShapeError, /bincount: x has shape \[2, 3\]/, bincount(x));
      await t.rejects(ShapeError, /bincount: weights/, bincount(row, { weights: column }));
    },
  },
];
