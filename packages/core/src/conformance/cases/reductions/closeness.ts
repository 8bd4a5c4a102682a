import { allclose, ArgumentError, isclose, type CloseOptions } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray } from "../../host-array.js";
import { ALL_DTYPES, magnitude, minus, type Element } from "../../numbers.js";
import { pairsOf } from "../../samples.js";

function areClose(a: Element, b: Element, options: Required<CloseOptions>): boolean {
  const [first, second] = [a, b].map(magnitude);
  if (Number.isNaN(first) && Number.isNaN(second)) return options.equalNan;
  if (second === Infinity) return a === b;
  return magnitude(minus(a, b)) <= options.atol + options.rtol * second;
}

const SETTINGS = [
  { rtol: 0, atol: 0, equalNan: false },
  { rtol: 0, atol: 1.25, equalNan: false },
  { rtol: 0.3125, atol: 2 ** -10, equalNan: true },
];

export const closenessCases: Case[] = [
  ...forDTypes(ALL_DTYPES, ["float32"], (dtype) => ({
    name: "reductions: isclose of every pair of edges",
    run(t) {
      const pairs = pairsOf(t, dtype, 200);
      return t.expectFormulas(
        pairs,
        SETTINGS.map((options) => ({
          label: JSON.stringify(options),
          traced: (a, b) => isclose(a, b, options),
          expected: HostArray.zip("bool", pairs, (a, b) => areClose(a, b, options)),
        })),
      );
    },
  })),
  {
    name: "reductions: allclose broadcasts, and new tolerances compile nothing",
    async run(t) {
      const x = t.device.array([
        [1, 100],
        [1, 100.5],
        [1.000001, 100],
      ]);
      const y = t.device.array([1, 100]);
      await t.holds(allclose(x, y, { axis: 1 }), [true, false, true]);
      const { compiles } = t.device.stats();
      await t.holds(allclose(x, y, { axis: 1, rtol: 0.01 }), [true, true, true]);
      await t.holds(allclose(x, y, { axis: 1, rtol: 1e-7 }), [true, false, false]);
      t.equal(t.device.stats().compiles, compiles, "programs");
      t.throws(ArgumentError, /allclose: rtol.*-1/, () => allclose(x, y, { rtol: -1 }));
    },
  },
  {
    name: "reductions: closeness to scalars",
    tier: "full",
    async run(t) {
      const { device } = t;
      const x = device.array([2 ** 24, 2 ** 24 + 1, 2, -3], { dtype: "int32" });
      await t.holds(isclose(x, 2 ** 24 + 1, { rtol: 0 }), [false, true, false, false]);
      await t.holds(isclose(1.5, x, { rtol: 0, atol: 0.5 }), [false, false, true, false]);
      for (const scalar of [NaN, Infinity, 1e12])
        await t.holds(isclose(x, scalar), [false, false, false, false]);
      const out = t.output("bool", [2], "stepped");
      await t.holds(isclose(device.array([0.1, 0.1001], { dtype: "float16" }), 0.1, { out }), [
        true,
        false,
      ]);
      await t.holds(allclose(device.array([NaN]), NaN), false);
      await t.holds(allclose(device.array([NaN]), NaN, { equalNan: true }), true);
      await t.holds(allclose(device.empty(0), 1), true);
    },
  },
];
