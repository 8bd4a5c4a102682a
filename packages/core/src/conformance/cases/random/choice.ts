import { ArgumentError, DTypeError, ShapeError, type GpuArray } from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { COUNT, expectShare } from "./shares.js";
import { Stream } from "./stream.js";

export const choiceCases: Case[] = [
  {
    name: "random: choice and shuffle take slices by the seed's integers and permutations",
    async run(t) {
      using random = t.device.random({ seed: 9 });
      const stream = new Stream(9n);
      await t.expect(random.choice(50, { a: 7 }), stream.integers(50, "int32", 0n, 7n));
      await t.holds(
        random.choice(3, { a: 9, replace: false }),
        stream.permutation(9).values.slice(0, 3),
      );
      const x = t.device.arange(9, { dtype: "int32" });
      random.shuffle(x);
      await t.expect(x, stream.permutation(9));
    },
  },
  ...forDTypes(["uint8", "complex64"] as const, [], (dtype) => ({
    name: "random: choice and shuffle work along any axis of any view",
    async run(t) {
      using random = t.device.random({ seed: 9 });
      const stream = new Stream(9n);
      const host = t.random.array(dtype, [3, 11, 2]);
      for (const kind of ["reversed", "transposed"] as const) {
        const a = t.array(host, kind);
        const picks = stream.integers(8, "int32", 0n, 11n).values.map(Number);
        await t.expect(
          random.choice([2, 4], { a, axis: -2 }),
          HostArray.from(dtype, [3, 2, 4, 2], (i, j, k, l) => host.at(i, picks[4 * j + k], l)),
        );
        const order = stream.permutation(11).values;
        random.shuffle(a, { axis: 1 });
        await t.expect(
          a,
          HostArray.from(dtype, host.shape, (i, j, k) => host.at(i, order[j], k)),
        );
      }
      const none = t.device.zeros([0, 2], { dtype });
      random.shuffle(none);
      for (const replace of [true, false]) {
        t.equal(random.choice(0, { a: none, replace }).shape, [0, 2]);
        await t.holds(random.choice(0, { a: 0, p: t.device.zeros(0), replace }), []);
        await t.holds(random.choice([], { a: 1, replace }), 0);
      }
    },
  })),
  ...forDTypes(["float16", "float32", "float64", "int32"] as const, [], (dtype) => ({
    name: "random: choice follows its weights",
    async run(t) {
      using random = t.device.random({ seed: 10 });
      const weights = [0, 30000, 0, 100, 60000, 9900, 0];
      const p = t.array(HostArray.vector(dtype, weights), "reversed");
      const held = Array.from(await p.data(), Number);
      const total = held.reduce((a, b) => a + b);
      const x = await random.choice(COUNT, { a: 7, p }).data();
      held.forEach((weight, k) => expectShare(t, `item ${k}`, weight / total, (i) => x[i] === k));
    },
  })),
  ...underProfiles([], {
    name: "random: choice loses no small weight behind a large one, and picks no zero",
    async run(t) {
      using random = t.device.random({ seed: 11 });
      // Each small weight is under half of the last place of the running total.
      const n = 200_001;
      const p = t.device.array(
        Float32Array.from({ length: n }, (_, i) => (i ? (i % 2) * 5e-8 : 1)),
      );
      const x = await random.choice(COUNT, { a: n, p }).data();
      expectShare(t, "the small weights", 0.005 / 1.005, (i) => x[i] % 2 === 1);
      expectShare(t, "the zeros", 0, (i) => x[i] > 0 && x[i] % 2 === 0);
    },
  }),
  {
    name: "random: without replacement, each pick follows the weights that are left",
    tier: "full",
    async run(t) {
      using random = t.device.random({ seed: 12 });
      const [weights, rounds] = [[0.1, 0, 0.6, 0.3], 1500];
      const p = t.device.array(weights.map((weight) => weight * 1e-20));
      const table = t.device.empty([rounds, 3], { dtype: "int32" });
      for (const i of range(rounds))
        t.device.scope(() => table.slice(i).assign(random.choice(3, { a: 4, p, replace: false })));
      const x = await table.data();
      for (const [first, second] of range(16).map((k) => [k >> 2, k & 3])) {
        const share =
          first === second ? 0 : (weights[first] * weights[second]) / (1 - weights[first]);
        const passes = (i: number): boolean => x[3 * i] === first && x[3 * i + 1] === second;
        expectShare(t, `${first}, then ${second}`, share, passes, rounds);
      }
      expectShare(
        t,
        "all that can be picked",
        1,
        (i) => x[3 * i] + x[3 * i + 1] + x[3 * i + 2] === 5,
        rounds,
      );
    },
  },
  {
    name: "random: bad weights make reads of the picks reject",
    tier: "full",
    async run(t) {
      const device = await t.open();
      using random = device.random({ seed: 13 });
      const a = device.array([7, 8, 9]);
      const pick = (weights: number[], replace: boolean): GpuArray =>
        random.choice(2, { a, p: device.array(weights), replace });
      for (const replace of [true, false]) {
        for (const bad of [-1, NaN, Infinity])
          await t.rejects(
            ArgumentError,
            /choice: weight 1 of p/,
            pick([1, bad, 1], replace).data(),
          );
      }
      await t.rejects(ArgumentError, /sum of p/, pick([0, 0, 0], true).data());
      await t.rejects(ArgumentError, /sum of p/, pick([3e38, 3e38, 0], true).data());
      await t.rejects(ArgumentError, /too few/, pick([0, 1, 0], false).data());
      await t.holds(pick([0, 1, 0], true), [8, 8]);
    },
  },
  {
    name: "random: choice and shuffle refuse what cannot be done",
    run(t) {
      using random = t.device.random({ seed: 0 });
      const p = t.device.array([1, 2]);
      t.throws(ShapeError, /2 items .* without replacement/, () =>
        random.choice(3, { a: p, replace: false }),
      );
      t.throws(ShapeError, /0 items/, () => random.choice(1, { a: 0 }));
      t.throws(ShapeError, /p must have shape \[3\]/, () => random.choice(1, { a: 3, p }));
      t.throws(ShapeError, /axis/, () => random.choice(1, { a: p.slice(0) }));
      t.throws(ArgumentError, /GpuArray/, () => random.choice(1, { a: [1, 2] as never }));
      t.throws(ArgumentError, /int32/, () => random.choice(1, { a: 2 ** 31 }));
      t.throws(DTypeError, /real/, () =>
        random.choice(1, { a: 1, p: t.device.array([{ re: 1, im: 0 }]) }),
      );
      t.throws(ArgumentError, /read-only/, () => random.shuffle(p.broadcastTo([2, 2])));
    },
  },
];
