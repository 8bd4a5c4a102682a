import {
  ArgumentError,
  DisposedError,
  DTypeError,
  jit,
  ShapeError,
  type GpuArray,
  type RandomGenerator,
} from "../../../index.js";
import type { Case } from "../../case.js";
import { range } from "../../host-array.js";
import { download } from "../../placement.js";
import { Stream } from "./stream.js";

export const generatorCases: Case[] = [
  {
    name: "random: a generator outlives its scopes, until it is disposed",
    async run(t) {
      const device = await t.open();
      const random = device.scope(() => device.scope(() => device.random({ seed: 7 })));
      const x = random.uniform(5);
      random.dispose();
      random.dispose();
      t.throws(DisposedError, /normal: the generator was disposed/, () => random.normal(1));
      await t.expect(x, new Stream(7n).uniform(5, "float32"));
      x.dispose();
      t.equal(device.memory().live, 0, "live bytes");
    },
  },
  {
    name: "random: generators are independent, and one without a seed can be repeated",
    async run(t) {
      using first = t.device.random();
      using second = t.device.random();
      t.assert(first.seed !== second.seed, "two generators chose one seed");
      second.uniform(9).dispose();
      await t.expect(first.uniform(9), new Stream(first.seed).uniform(9, "float32"));
    },
  },
  {
    name: "random: new seeds, shapes and bounds compile nothing",
    run(t) {
      const draw = (seed: number, shape: number[], high: number): void =>
        t.device.scope(() => {
          using random = t.device.random({ seed });
          random.uniform(shape, { high });
          random.normal(shape, { scale: high });
          random.integers(shape, { high, dtype: "uint32" });
        });
      draw(0, [8], 1);
      const { compiles } = t.device.stats();
      draw(2 ** 40, [3, 999], 70_000);
      t.equal(t.device.stats().compiles, compiles, "compiles");
    },
  },
  {
    name: "random: each method is one draw, and gives the same under jit and in a replay",
    tier: "full",
    async run(t) {
      const p = t.device.array([1, 2, 3, 4, 5]);
      const draws = (random: RandomGenerator): GpuArray[] => {
        const deck = t.device.arange(20);
        random.shuffle(deck);
        return [
          deck,
          random.exponential(9),
          random.gamma(9, { alpha: 0.5 }),
          random.beta(9, { a: 2, b: 3 }),
          random.poisson(9, { lam: 50 }),
          random.binomial(9, { n: 99, p: 0.5 }),
          random.choice(9, { a: p, p }),
          random.choice(4, { a: 5, p, replace: false }),
          random.uniform(9),
        ];
      };
      const [plain, traced, recorded] = range(3).map(() => t.device.random({ seed: 3 }));
      const [jitted, stream] = [jit(draws), new Stream(3n)];
      using recording = t.device.record(() => draws(recorded));
      for (let call = 0; call < 3; call++) {
        if (call > 0) recording.replay();
        const expected = await Promise.all(draws(plain).map(download));
        for (const arrays of [jitted(traced), recording.result])
          for (const [i, array] of arrays.entries()) await t.expect(array, expected[i]);
        t.equal(expected[8].values, range(9).map(() => stream.uniform(9, "float32"))[8].values);
      }
      for (const random of [plain, traced, recorded]) random.dispose();
    },
  },
  {
    name: "random: bad arguments are refused, and use up no draw",
    async run(t) {
      for (const seed of [-1, 0.5, 2n ** 64n, "1" as never]) {
        t.throws(ArgumentError, /random: seed/, () => t.device.random({ seed }));
      }
      using random = t.device.random({ seed: 0 });
      t.throws(ShapeError, /uniform/, () => random.uniform(-1));
      t.throws(ArgumentError, /no option "max"/, () => random.uniform(1, { max: 2 } as never));
      t.throws(ArgumentError, /less than/, () => random.uniform(1, { low: 1, high: 1 + 1e-9 }));
      t.throws(ArgumentError, /high must/, () => random.uniform(1, { high: 1e39 }));
      t.throws(ArgumentError, /high - low/, () => random.uniform(1, { low: -3e38, high: 3e38 }));
      t.throws(DTypeError, /int32/, () => random.normal(1, { dtype: "int32" as never }));
      t.throws(ArgumentError, /loc/, () => random.normal(1, { loc: NaN }));
      t.throws(ArgumentError, /scale/, () => random.normal(1, { scale: -1 }));
      t.throws(ArgumentError, /high must/, () => random.integers(1, {} as never));
      t.throws(ArgumentError, /less than/, () => random.integers(1, { low: 3, high: 3 }));
      t.throws(DTypeError, /uint8/, () => random.integers(1, { high: 257, dtype: "uint8" }));
      t.throws(DTypeError, /bool/, () => random.integers(1, { high: 2, dtype: "bool" as never }));
      t.throws(ArgumentError, /exponential: scale/, () => random.exponential(1, { scale: -1 }));
      for (const alpha of [-1, NaN, 1e39, undefined as never])
        t.throws(ArgumentError, /gamma: alpha/, () => random.gamma(1, { alpha }));
      t.throws(ArgumentError, /b must be above 0/, () => random.beta(1, { a: 1, b: 0 }));
      for (const lam of [-1, NaN, 2e18])
        t.throws(ArgumentError, /poisson: lam/, () => random.poisson(1, { lam, dtype: "int64" }));
      t.throws(DTypeError, /fit in int32/, () => random.poisson(1, { lam: 2 ** 31 - 1000 }));
      for (const n of [-1, 0.5, 2n ** 62n])
        t.throws(ArgumentError, /binomial: n/, () => random.binomial(1, { n, p: 0 }));
      t.throws(ArgumentError, /binomial: p/, () => random.binomial(1, { n: 1, p: 1.1 }));
      t.throws(DTypeError, /int8/, () => random.binomial(1, { n: 128, p: 0.9, dtype: "int8" }));
      for (const n of [-1, 2 ** 31]) {
        t.throws(ArgumentError, /permutation: n/, () => random.permutation(n));
      }
      await t.expect(random.uniform(3), new Stream(0n).uniform(3, "float32"));
    },
  },
];
