import { ArgumentError, DisposedError, DTypeError, ShapeError } from "../../../index.js";
import type { Case } from "../../case.js";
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
      for (const n of [-1, 2 ** 31]) {
        t.throws(ArgumentError, /permutation: n/, () => random.permutation(n));
      }
      await t.expect(random.uniform(3), new Stream(0n).uniform(3, "float32"));
    },
  },
];
