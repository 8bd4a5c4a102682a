import { exp, hypot, log, power, sqrt } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { FLOATS, leastNormalOf, roundTo } from "../../numbers.js";
import { pairsOf, scattered } from "../../samples.js";
import type { Formula } from "../../trial.js";

const cPower = (x: number, y: number): number =>
  x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y;

export const cases: Case[] = [
  ...forDTypes(FLOATS, ["float32", "float64"], (dtype) => ({
    name: "maths: exp, log, sqrt, hypot and pow are within 4 ULP",
    async run(t) {
      const top = -Math.log2(leastNormalOf(dtype));
      const inputs = pairsOf(t, dtype).map((edges) =>
        HostArray.vector(dtype, [
          ...(edges.values as number[]),
          ...range(2000).map(() => scattered(t, dtype, -top, top)),
          ...range(2000).map(() => scattered(t, dtype, -4, Math.log2(top))),
          ...range(500).map(() => roundTo(1 + scattered(t, dtype, -12, -1), dtype)),
        ]),
      );
      const formula = (
        label: string,
        traced: Formula["traced"],
        oracle: (x: number, y: number) => number,
      ): Formula => ({
        label,
        traced,
        expected: HostArray.zip(dtype, inputs, oracle),
        ulps: 4,
      });
      await t.expectFormulas(inputs, [
        formula("exp", (x) => exp(x), Math.exp),
        formula("log", (x) => log(x), Math.log),
        formula("sqrt", (x) => sqrt(x), Math.sqrt),
        formula("hypot", hypot, Math.hypot),
        formula("power", power, cPower),
      ]);
    },
  })),
  {
    name: "maths: results that float32 holds come out exact",
    async run(t) {
      await t.holds(
        t.device.array([-2, -2, 3, 10]).pow(t.device.array([2, 3, 2, 3])),
        [4, -8, 9, 1000],
      );
      await t.holds(sqrt(t.device.array([11881, 0, 9], { dtype: "int32" })), [109, 0, 3]);
    },
  },
];
