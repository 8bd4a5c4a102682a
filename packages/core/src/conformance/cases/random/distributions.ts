// The numbers have the distributions that they claim, judged without the stream's definition.
import { forDTypes, type Case } from "../../case.js";
import { epsilonOf, FLOATS } from "../../numbers.js";
import { COUNT, expectShare } from "./shares.js";

/** The standard normal's probability of exceeding each number. */
const TAILS = [
  [0, 0.5],
  [0.5, 0.308538],
  [1, 0.158655],
  [2, 0.02275],
  [3, 0.00135],
];

export const distributionCases: Case[] = [
  ...forDTypes(FLOATS, ["float32"], (dtype) => ({
    name: "random: uniform is even, and never gives high",
    async run(t) {
      using random = t.device.random({ seed: 1 });
      const x = await random.uniform(COUNT, { low: -1, high: 3, dtype }).data();
      for (const bound of [-1, -0.5, 1, 2.75, 3]) {
        expectShare(t, `below ${bound}`, (bound + 1) / 4, (i) => x[i] < bound);
      }
      // Only two floats lie in this range, and a quarter of the exact results round to its end.
      const epsilon = epsilonOf(dtype);
      const y = await random.uniform(COUNT, { low: 1, high: 1 + 2 * epsilon, dtype }).data();
      t.equal([...new Set(y)].sort(), [1, 1 + epsilon]);
      expectShare(t, "the lesser of two floats", 0.5, (i) => y[i] === 1);
    },
  })),
  ...forDTypes(FLOATS, ["float32"], (dtype) => ({
    name: "random: normal has the right tails, and its neighbours are independent",
    async run(t) {
      using random = t.device.random({ seed: 2 });
      const x = await random.normal(2 * COUNT, { dtype }).data();
      for (const [bound, share] of TAILS) {
        const isAbove = (i: number): boolean => x[i] > bound;
        expectShare(t, `above ${bound}`, share, (i) => isAbove(2 * i));
        expectShare(t, `below -${bound}`, share, (i) => x[2 * i + 1] < -bound);
        expectShare(
          t,
          `pairs above ${bound}`,
          share / 2,
          (i) => isAbove(2 * i) && x[2 * i + 1] > 0,
        );
      }
    },
  })),
  ...forDTypes(["uint32", "uint64"], ["uint32"], (dtype) => ({
    name: "random: integers are unbiased over a range that does not divide a word's",
    async run(t) {
      using random = t.device.random({ seed: 3 });
      const third = dtype === "uint32" ? 2n ** 30n : 2n ** 62n;
      const x = await random.integers(COUNT, { high: 3n * third, dtype }).data();
      expectShare(t, "the first third", 1 / 3, (i) => x[i] < third);
      expectShare(t, "multiples of 3", 1 / 3, (i) => BigInt(x[i]) % 3n === 0n);
    },
  })),
];
