import { ArgumentError, ceil, floor, rint, round, trunc, type Value } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { FLOATS, INTEGERS, roundTo, stored } from "../../numbers.js";
import { edgesOf, samplesOf, scattered } from "../../samples.js";

function nearestEven(x: number): number {
  const isTie = Math.abs(x - Math.trunc(x)) === 0.5;
  const up = Math.round(x);
  return isTie && up % 2 !== 0 ? Math.floor(x) : up;
}

function nearestMultiple(x: bigint, step: bigint): bigint {
  const below = x - (((x % step) + step) % step);
  const lead = 2n * (x - below) - step;
  return lead > 0n || (lead === 0n && (below / step) % 2n !== 0n) ? below + step : below;
}

export const roundingCases: Case[] = [
  ...forDTypes(FLOATS, ["float32"], (dtype) => ({
    name: "rounding: floats go to whole numbers, ties to even, and keep their sign",
    run(t) {
      const x = HostArray.vector(dtype, [
        ...edgesOf(dtype).map(Number),
        ...range(41).map((i) => (i - 20) / 4),
        ...range(300).map(() => scattered(t, dtype, -4, dtype === "float16" ? 15 : 60)),
      ]);
      const formulas = [
        { label: "floor", traced: floor, expected: x.map(Math.floor) },
        { label: "ceil", traced: ceil, expected: x.map(Math.ceil) },
        { label: "trunc", traced: trunc, expected: x.map(Math.trunc) },
        { label: "rint", traced: rint, expected: x.map(nearestEven) },
        { label: "round", traced: (a: Value) => round(a), expected: x.map(nearestEven) },
      ];
      return t.expectFormulas(
        [x],
        formulas.map((own) => ({ ...own, signedZeros: true })),
      );
    },
  })),
  ...forDTypes(FLOATS, [], (dtype) => ({
    name: "rounding: decimals scale, round and scale back, without overflow",
    async run(t) {
      const working = (value: number): number =>
        roundTo(value, dtype === "float64" ? dtype : "float32");
      const x = HostArray.vector(
        dtype,
        range(200).map(() => scattered(t, dtype, -8, 12)),
      );
      for (const decimals of [1, 3, -1, -2]) {
        const scale = 10 ** Math.abs(decimals);
        const expected = x.map((a) =>
          decimals > 0
            ? working(nearestEven(working(a * scale)) / scale)
            : nearestEven(working(a / scale)) * scale,
        );
        await t.expect(round(t.array(x), { decimals }), expected, {
          ulps: 1,
          label: `${decimals}`,
        });
      }
      const edges = HostArray.vector(
        dtype,
        edgesOf(dtype)
          .map(Number)
          .filter((a) => !(Math.abs(a) < 0.1)),
      );
      await t.expect(round(t.array(edges), { decimals: 30 }), edges);
    },
  })),
  ...forDTypes(INTEGERS, [], (dtype) => ({
    name: "rounding: integers stay exact",
    async run(t) {
      const ties = [5, 15, 25, -5, -15, -25, 50].map((tie) => stored(tie, dtype));
      const x = HostArray.vector(dtype, [...ties, ...samplesOf(t, dtype).values]);
      await t.expectFormulas(
        [x],
        [
          { label: "floor", traced: floor, expected: x },
          { label: "fractions", traced: (a) => round(a, { decimals: 2 }), expected: x },
        ],
      );
      for (const places of [1, 2, 5, 19]) {
        const expected = x.map((a) => nearestMultiple(BigInt(a as bigint), 10n ** BigInt(places)));
        await t.expect(round(t.array(x), { decimals: -places }), expected, { inputs: [x] });
      }
    },
  })),
  {
    name: "rounding: complex numbers round each part, and decimals are checked",
    tier: "full",
    async run(t) {
      const z = t.device.array({ re: 2.5, im: -14.75 });
      await t.holds(rint(z), { re: 2, im: -15 });
      await t.holds(round(z, { decimals: -1, out: z }), { re: 0, im: -10 });
      t.throws(ArgumentError, /decimals must be an integer/, () => round(z, { decimals: 0.5 }));
      t.throws(ArgumentError, /from -37 to 37 for complex64/, () => round(z, { decimals: 40 }));
    },
  },
];
