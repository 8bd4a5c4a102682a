// Poisson and binomial draws against their probabilities.
import type { GpuArray, IntegerDType } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import type { Trial } from "../../trial.js";
import { DEVIATIONS, normalBelow } from "./continuous.js";
import { COUNT, expectShare } from "./shares.js";

/** A distribution, by a count near its middle and by the distances of others from that. */
interface Law {
  readonly label: string;
  readonly middle: bigint;
  readonly deviation: number;
  /** The probability at a distance, over that of the count before. */
  readonly ratio: (distance: number) => number;
}

function poisson(lam: number): Law {
  const middle = Math.round(lam);
  return {
    label: `poisson(${lam})`,
    middle: BigInt(middle),
    deviation: Math.sqrt(lam),
    ratio: (d) => lam / (middle + d),
  };
}

function binomial(n: bigint, p: number): Law {
  const middle = (n * BigInt(p * 2 ** 200)) >> 200n;
  return {
    label: `binomial(${n}, ${p})`,
    middle,
    deviation: Math.sqrt(Number(n) * p * (1 - p)),
    ratio: (d) => (((Number(n - middle) - d + 1) / (Number(middle) + d)) * p) / (1 - p),
  };
}

/** The probability of each distance that has any to speak of. */
function chancesOf({ ratio }: Law): Map<number, number> {
  const odds = new Map([[0, 1]]);
  for (let d = 1, own = ratio(1); own > 1e-15; own *= ratio(++d)) odds.set(d, own);
  for (let d = -1, own = 1 / ratio(0); own > 1e-15; own /= ratio(d--)) odds.set(d, own);
  const total = [...odds.values()].reduce((a, b) => a + b);
  return new Map([...odds].map(([d, own]) => [d, own / total]));
}

async function expectLaw(t: Trial, law: Law, draw: GpuArray<IntegerDType>): Promise<void> {
  const { label, middle, deviation } = law;
  const x = Array.from(await draw.data(), (count: number | bigint) =>
    Number(BigInt(count) - middle),
  );
  const check = (what: string, share: number, passes: (d: number) => boolean): void => {
    if (Math.abs(share - 0.5) < 0.5 - 20 / COUNT)
      expectShare(t, `${label} ${what}`, share, (i) => passes(x[i]));
  };
  const bounds = DEVIATIONS.map((z) => Math.floor(z * deviation));
  if (deviation > 1e4) {
    for (const bound of bounds)
      check(`to ${bound}`, normalBelow(bound / deviation), (d) => d <= bound);
    // A count that passed through a float would have lost its last bits.
    for (const modulus of [2, 3, 64])
      check(`modulo ${modulus}`, 1 / modulus, (d) => d % modulus === 0);
    return;
  }
  const chances = chancesOf(law);
  t.assert(
    x.every((d) => chances.has(d)),
    `${label}: a count is out of range`,
  );
  for (const bound of new Set([...bounds, -2, -1, 0, 1, 2, 3])) {
    const below = [...chances].reduce((sum, [d, chance]) => sum + (d <= bound ? chance : 0), 0);
    check(`to ${bound}`, below, (d) => d <= bound);
    check(`at ${bound}`, chances.get(bound) ?? 0, (d) => d === bound);
  }
}

async function check(
  t: Trial,
  dtype: IntegerDType,
  lams: readonly number[],
  trials: readonly (readonly [n: number | bigint, p: number])[],
): Promise<void> {
  using random = t.device.random({ seed: 7 });
  for (const lam of lams) await expectLaw(t, poisson(lam), random.poisson(COUNT, { lam, dtype }));
  for (const [n, p] of trials)
    await expectLaw(t, binomial(BigInt(n), p), random.binomial(COUNT, { n, p, dtype }));
}

export const countCases: Case[] = [
  {
    name: "random: binomial follows its distribution, for few trials and for many",
    run: (t) =>
      check(
        t,
        "int32",
        [],
        [
          [5, 0.7],
          [2e9, 0.3],
        ],
      ),
  },
  ...forDTypes(["uint8", "int32"] as const, [], (dtype) => ({
    name: "random: small counts follow their distributions",
    run: (t) =>
      check(
        t,
        dtype,
        [0.001, 0.5, 0.999, 1, 3.7, 10, 130],
        [
          [1, 0.5],
          [1, 0.01],
          [2, 0.9],
          [20, 0.5],
          [255, 0.99],
          [1e12, 3e-12],
        ],
      ),
  })),
  {
    name: "random: huge counts follow their distributions, down to their last bits",
    tier: "full",
    async run(t) {
      await check(t, "int32", [12345.6, 5e7, 2e9], [[1e6, 0.01]]);
      await check(
        t,
        "int64",
        [3, 1e12, 1e18],
        [
          [10n ** 18n, 0.5],
          [10n ** 18n - 1n, 1 - 2 ** -52],
          [10n ** 18n, 1e-18],
          [1e15, 0.9],
        ],
      );
    },
  },
  {
    name: "random: a count that is certain always comes",
    tier: "full",
    async run(t) {
      using random = t.device.random({ seed: 8 });
      const draws = [
        [random.poisson(999, { lam: 0 }), 0],
        [random.poisson(999, { lam: 1e-300 }), 0],
        [random.binomial(999, { n: 0, p: 0.5 }), 0],
        [random.binomial(999, { n: 0, p: 1 }), 0],
        [random.binomial(999, { n: 9, p: 0 }), 0],
        [random.binomial(999, { n: 2 ** 31 - 1, p: 1 }), 2 ** 31 - 1],
      ] as const;
      for (const [draw, count] of draws) t.equal([...new Set(await draw.data())], [count]);
    },
  },
];
