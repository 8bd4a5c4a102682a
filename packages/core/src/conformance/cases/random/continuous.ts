// Exponential, gamma and beta draws against their distribution functions.
import type { FloatDType, GpuArray } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { range } from "../../host-array.js";
import { epsilonOf, FLOATS } from "../../numbers.js";
import type { Trial } from "../../trial.js";
import { erfc, lgamma } from "../maths/special-oracles.js";
import { COUNT, expectShare } from "./shares.js";

export const DEVIATIONS = [-3, -2, -1, -0.5, 0, 0.5, 1, 2, 3];

export const normalBelow = (z: number): number => erfc(-z / Math.SQRT2) / 2;

/** The regularised incomplete gamma function, by its series. */
function gammaBelow(alpha: number, x: number, logOfX = Math.log(x)): number {
  let [sum, term] = [0, 1];
  for (let k = 1; term > 1e-17 * sum; k++) [sum, term] = [sum + term, (term * x) / (alpha + k)];
  return sum * Math.exp(alpha * logOfX - x - lgamma(alpha + 1));
}

/** The regularised incomplete beta function, by its hypergeometric series. */
function betaBelow(a: number, b: number, x: number): number {
  if (x > 0.5) return 1 - betaBelow(b, a, 1 - x);
  let [sum, term] = [0, 1];
  for (let k = 0; term > 1e-17 * sum; k++)
    [sum, term] = [sum + term, (term * x * (a + b + k)) / (a + 1 + k)];
  return (
    sum * Math.exp(a * Math.log(x) + b * Math.log1p(-x) + lgamma(a + b) - lgamma(a + 1) - lgamma(b))
  );
}

/** Checks the share below each bound, but for those too small for the test to be fair. */
async function expectBelow(
  t: Trial,
  label: string,
  draw: GpuArray<FloatDType>,
  bounds: readonly number[],
  below: (bound: number) => number,
): Promise<void> {
  const x = await draw.data();
  t.assert(
    x.every((own) => own >= 0 && own < Infinity),
    `${label}: a result is out of range`,
  );
  const fair = bounds.filter((bound) => Math.abs(below(bound) - 0.5) < 0.5 - 20 / COUNT);
  t.assert(fair.length > 1, `${label}: too few bounds to judge by`);
  for (const bound of fair)
    expectShare(t, `${label} below ${bound}`, below(bound), (i) => x[i] < bound);
}

const around = (mean: number, deviation: number): number[] =>
  DEVIATIONS.map((z) => mean + z * deviation).filter((x) => x > 0);

/** Bounds near 0 that the dtype still tells apart. */
const smallIn = (dtype: FloatDType): number[] =>
  ({ float16: [1e-4], float32: [1e-35, 1e-10, 1e-4], float64: [1e-300, 1e-35, 1e-4] })[dtype];

async function checkGamma(t: Trial, dtype: FloatDType, alpha: number, scale = 1): Promise<void> {
  using random = t.device.random({ seed: 4 });
  const draw = random.gamma(COUNT, { alpha, scale, dtype });
  const bounds = [...smallIn(dtype), ...around(alpha * scale, Math.sqrt(alpha) * scale)];
  await expectBelow(t, `gamma(${alpha})`, draw, bounds, (x) =>
    alpha > 1e8
      ? normalBelow((x / scale - alpha) / Math.sqrt(alpha))
      : gammaBelow(alpha, x / scale, Math.log(x) - Math.log(scale)),
  );
}

const WIDE = ["float32", "float64"] as const;

export const continuousCases: Case[] = [
  {
    name: "random: gamma follows its distribution, on both sides of an alpha of 1",
    async run(t) {
      for (const alpha of [0.3, 2.5]) await checkGamma(t, "float32", alpha, 3);
    },
  },
  ...forDTypes(FLOATS, [], (dtype) => ({
    name: "random: exponential, gamma and beta follow their distributions",
    async run(t) {
      using random = t.device.random({ seed: 5 });
      const waits = random.exponential(COUNT, { scale: 4, dtype });
      await expectBelow(
        t,
        "exponential",
        waits,
        [0.002, 0.1, 1, 2.7, 2.8, 10, 30],
        (x) => -Math.expm1(-x / 4),
      );
      for (const alpha of [0.01, 0.999, 1, 7]) await checkGamma(t, dtype, alpha);
      for (const [a, b] of [
        [0.5, 0.5],
        [1, 1],
        [2, 5],
        [0.05, 3],
        [4, 0.3],
      ]) {
        const draw = random.beta(COUNT, { a, b, dtype });
        const bounds = [...smallIn(dtype), ...range(7).map((k) => (k + 1) / 8)];
        await expectBelow(t, `beta(${a}, ${b})`, draw, bounds, (x) => betaBelow(a, b, x));
        t.assert((await draw.max().item()) <= 1, "a beta is above 1");
      }
    },
  })),
  ...forDTypes(WIDE, [], (dtype) => ({
    name: "random: gamma and beta hold for tiny and huge parameters",
    async run(t) {
      // Larger parameters would leave too few floats within a deviation to judge by.
      const huge = dtype === "float32" ? 2e8 : 1e24;
      for (const alpha of [2e-5, 1e4, huge]) await checkGamma(t, dtype, alpha);
      await checkGamma(t, dtype, 0.005, 1e30);

      using random = t.device.random({ seed: 6 });
      const deviation = Math.sqrt(3 / 64 / huge);
      const narrow = random.beta(COUNT, { a: huge, b: 3 * huge, dtype });
      await expectBelow(t, "a narrow beta", narrow, around(0.25, deviation), (x) =>
        normalBelow((x - 0.25) / deviation),
      );
      for (const a of [1e-3, 1e-20, 1e-60, 1e-320]) {
        const draw = random.beta(COUNT, { a, b: 3 * a, dtype });
        await expectBelow(t, `beta(${a})`, draw, [1e-30, 0.5], (x) => 0.75 * x ** a);
      }
      const rate = random.beta(COUNT, { a: 1, b: 1e30, dtype });
      await expectBelow(
        t,
        "beta(1, 1e30)",
        rate,
        [1e-32, 1e-30, 4e-30],
        (x) => -Math.expm1(-1e30 * x),
      );

      await t.holds(random.gamma(3, { alpha: 0, dtype }), [0, 0, 0]);
      await t.holds(random.gamma(3, { alpha: 1e-60, dtype }), [0, 0, 0]);
      await t.holds(random.gamma(2, { alpha: 2 ** 127, dtype }), [2 ** 127, 2 ** 127]);
      // Here a deviation spans a few floats, and none of them may be passed over.
      const alpha = 1 / (4 * epsilonOf(dtype)) ** 2;
      const x = await random.gamma(COUNT, { alpha, dtype }).data();
      for (const step of range(8))
        t.assert(x.includes(alpha * (1 + step * epsilonOf(dtype))), `float ${step} never came`);
    },
  })),
];
