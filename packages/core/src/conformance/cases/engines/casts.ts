import type { DType, Value } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import {
  ALL_DTYPES,
  bitsOf,
  isComplex,
  isInexact,
  isInteger,
  rangeOf,
  stored,
  toComplex,
  type Element,
} from "../../numbers.js";
import { samplesOf, scattered } from "../../samples.js";

/** A float64 that rounds to narrower floats as the integer itself would. */
function roundedToOdd(x: bigint): number {
  const size = x < 0n ? -x : x;
  return size < 2n ** 53n || size % 2048n === 0n
    ? Number(x)
    : Math.sign(Number(x)) * Number((size / 2048n) | 1n) * 2048;
}

function converted(x: Element, from: DType, to: DType): Element {
  if (typeof x === "bigint" && isInexact(to) && bitsOf(to) < 64) return roundedToOdd(x);
  if (to === "bool" || isComplex(to) || !isInexact(from)) return x;
  const { re } = toComplex(x);
  if (!isInteger(to)) return re;
  const [min, max] = rangeOf(to);
  return Number.isNaN(re) ? 0n : re <= min ? min : re >= max ? max : BigInt(Math.trunc(re));
}

/** Halfway between two neighbours of float16 and of float32, and just either side of that. */
const TIES = [11, 24].flatMap((digits) =>
  [1, 3].flatMap((odd) =>
    [0, 2 ** -40, -(2 ** -40)].map((nudge) => 1 + odd * 2 ** -digits + nudge),
  ),
);

export const castCases: Case[] = forDTypes(
  ALL_DTYPES,
  ["uint8", "int32", "int64", "float32", "float64"],
  (from) => ({
    name: "casts: to every dtype, rounding once, wrapping integers and saturating floats",
    async run(t) {
      const wide = range(300).map(() => scattered(t, "float64", -30, 70));
      const large = TIES.map((tie) => BigInt(tie * 2 ** 60));
      const extra = from.startsWith("float")
        ? [...wide, ...TIES, 65519.9, 65520, 2 ** -25, 3 * 2 ** -25]
        : bitsOf(from) === 64 && isInteger(from)
          ? large
          : [];
      const host = HostArray.vector(from, [
        ...samplesOf(t, from).values,
        ...extra.map((x) => stored(x, from)),
      ]);
      const formulas = t.device.info.dtypes.map((to) => ({
        label: `to ${to}`,
        traced: (x: Value) => x.astype(to),
        expected: host.map((x) => converted(x, from, to), to),
      }));
      await t.expectFormulas([host], formulas);
    },
  }),
);
