// One seed gives one sequence, whatever the device and the launch.
import type { RandomGenerator } from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { bitsOf, FLOATS, INTEGERS, rangeOf } from "../../numbers.js";
import type { Trial } from "../../trial.js";
import { philox, Stream } from "./stream.js";

const SEED = 0xfedcba9876543210n;

const seeded = (t: Trial): [RandomGenerator, Stream] => [
  t.device.random({ seed: SEED }),
  new Stream(SEED),
];

/** Counter, key and result, as published with the algorithm. */
const KNOWN_ANSWERS = [
  ["0 0 0 0", "0 0", "6627e8d5 e169c58d bc57ac4c 9b00dbd8"],
  [
    "ffffffff ffffffff ffffffff ffffffff",
    "ffffffff ffffffff",
    "408f276d 41c83b0e a20bc7c6 6d5451fd",
  ],
  [
    "243f6a88 85a308d3 13198a2e 03707344",
    "a4093822 299f31d0",
    "d16cfe09 94fdcceb 5001e420 24126ea1",
  ],
].map((row) => row.map((words) => words.split(" ").map((word) => BigInt(`0x${word}`))));

export const sequenceCases: Case[] = [
  {
    name: "random: Philox4x32-10 gives its published answers",
    async run(t) {
      for (const [counter, key, result] of KNOWN_ANSWERS) t.equal(philox(counter, key), result);
      using random = t.device.random({ seed: 0 });
      const words = random.integers(4, { high: 2 ** 32, dtype: "uint32" });
      await t.holds(words, KNOWN_ANSWERS[0][2].map(Number));
    },
  },
  ...underProfiles(["stress"], {
    name: "random: draws of any size follow the seed",
    async run(t) {
      const [random, stream] = seeded(t);
      for (const n of [1, 2, 3, 4, 0, 257, 9002]) {
        await t.expect(random.uniform(n), stream.uniform(n, "float32"), { label: `${n} floats` });
      }
      const bytes = random.integers([7, 1, 143], { low: -100, high: 100, dtype: "int8" });
      t.equal(bytes.shape, [7, 1, 143]);
      await t.expect(bytes.reshape(-1), stream.integers(1001, "int8", -100n, 100n));
      await t.holds(random.uniform([]), stream.uniform(1, "float32").values[0]);
    },
  }),
  ...forDTypes(INTEGERS, ["uint32", "int64"], (dtype) => ({
    name: "random: integers follow the seed over any range",
    async run(t) {
      const [random, stream] = seeded(t);
      const [min, max] = rangeOf(dtype);
      // In the widest dtypes, just over half the range makes every second word be drawn again.
      const half = 2n ** BigInt(bitsOf(dtype) - 1);
      const ranges = [
        [min, max + 1n],
        [min, max],
        [min + 3n, min + half + 4n],
        [max, max + 1n],
        [1n, 7n],
      ];
      for (const [low, high] of ranges) {
        await t.expect(
          random.integers(203, { low, high, dtype }),
          stream.integers(203, dtype, low, high),
          { label: `[${low}, ${high})` },
        );
      }
    },
  })),
  ...forDTypes(FLOATS, ["float16", "float32"], (dtype) => ({
    name: "random: uniforms follow the seed bit for bit",
    async run(t) {
      const [random, stream] = seeded(t);
      for (const [low, high] of [
        [0, 1],
        [-0.3, 0.7],
        [1000.1, 1003.3],
        [-60000, 60000],
        [-1e-3, 0],
      ]) {
        await t.expect(
          random.uniform(1001, { low, high, dtype }),
          stream.uniform(1001, dtype, low, high),
          { label: `[${low}, ${high})` },
        );
      }
    },
  })),
  ...forDTypes(FLOATS, ["float32"], (dtype) => ({
    name: "random: normals follow the seed to within rounding",
    async run(t) {
      const [random, stream] = seeded(t);
      for (const [loc, scale] of [
        [0, 1],
        [-3, 0.25],
        [5, 0],
      ]) {
        const [values, errors] = stream.normal(2001, dtype);
        await t.expect(
          random.normal(2001, { loc, scale, dtype }),
          values.map((x) => loc + scale * x),
          { ulps: 1, absolute: errors.map((error) => scale * error) },
        );
      }
    },
  })),
  {
    name: "random: permutations follow the seed",
    async run(t) {
      const [random, stream] = seeded(t);
      for (const n of [0, 1, 100]) await t.expect(random.permutation(n), stream.permutation(n));
    },
  },
  ...underProfiles([], {
    name: "random: a long permutation follows the seed",
    async run(t) {
      const [random, stream] = seeded(t);
      await t.expect(random.permutation(5003), stream.permutation(5003));
    },
  }),
];
