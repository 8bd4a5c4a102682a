// NumPy's two ways to print floats: alone, and as cells of one width and notation.
import type { FloatDType } from "../../dtype/dtypes.js";
import { ROUNDING } from "../../dtype/rounding.js";
import { exponentText, positional, rounded, shortest } from "./digits.js";

/** What stands before a number that is not negative. */
type Plus = "" | "+";

/** The most digits after the point in a cell. */
const PRECISION = 8;

/** The magnitudes from which, and below which, numbers get an exponent. */
const LARGE: Readonly<Record<FloatDType, { alone: number; cell: number }>> = {
  float16: { alone: 1e3, cell: 1e3 },
  float32: { alone: 1e6, cell: 1e6 },
  float64: { alone: 1e16, cell: 1e8 },
};
const SMALL = 1e-4;
/** Cells also get one when the largest is over this many times the smallest. */
const WIDEST_RATIO = 1000;

const signOf = (x: number, plus: Plus): string => (x < 0 || Object.is(x, -0) ? "-" : plus);

const nonFinite = (x: number, plus: Plus): string =>
  signOf(x, plus) + (Number.isNaN(x) ? "nan" : "inf");

export const longest = (texts: readonly string[]): number =>
  texts.reduce((most, text) => Math.max(most, text.length), 0);

/** A float with all the digits that it needs, and no point if it is whole. */
export function floatAlone(x: number, dtype: FloatDType, plus: Plus = ""): string {
  if (!Number.isFinite(x)) return nonFinite(x, plus);
  const { digits, exponent } = shortest(x, dtype);
  const isPlain = x === 0 || (Math.abs(x) >= SMALL && Math.abs(x) < LARGE[dtype].alone);
  const [whole, fraction] = positional({ digits, exponent: isPlain ? exponent : 0 });
  const suffix = isPlain ? "" : exponentText(exponent);
  return signOf(x, plus) + whole + (fraction && `.${fraction}`) + suffix;
}

function needsExponents(finite: readonly number[], dtype: FloatDType): boolean {
  const magnitudes = finite.filter((x) => x !== 0).map(Math.abs);
  const least = magnitudes.reduce((a, b) => Math.min(a, b), Infinity);
  const most = magnitudes.reduce((a, b) => Math.max(a, b), 0);
  const round = ROUNDING[dtype];
  return most >= LARGE[dtype].cell || least < round(SMALL) || round(most / least) > WIDEST_RATIO;
}

/** What stands on each side of the point, for each of some finite numbers. */
type Notation = (finite: readonly number[], dtype: FloatDType) => [left: string, right: string][];

const plain: Notation = (finite, dtype) =>
  finite.map((x) => {
    const decimal = shortest(x, dtype);
    const most = decimal.exponent + 1 + PRECISION;
    return positional(decimal.digits.length > most ? rounded(x, most) : decimal);
  });

/** All get as many digits as the one that needs most: their own further digits, not zeros. */
const scientific: Notation = (finite, dtype) => {
  const needed = finite.map((x) => {
    const decimal = shortest(x, dtype);
    return decimal.digits.length > PRECISION + 1 ? rounded(x, PRECISION + 1) : decimal;
  });
  const count = longest(needed.map(({ digits }) => digits));
  const width = Math.max(2, longest(needed.map(({ exponent }) => String(Math.abs(exponent)))));
  return needed.map((decimal, i) => {
    const { digits, exponent } =
      decimal.digits.length < count ? rounded(finite[i], count) : decimal;
    return [digits[0], digits.padEnd(count, "0").slice(1) + exponentText(exponent, width)];
  });
};

/** Texts of one width, with their points in line. */
export function floatCells(
  values: readonly number[],
  dtype: FloatDType,
  plus: Plus = "",
): string[] {
  const finite = values.filter(Number.isFinite);
  const sides = (needsExponents(finite, dtype) ? scientific : plain)(finite, dtype);
  const rightWidth = longest(sides.map(([, right]) => right));
  let next = 0;
  const cells = values.map((x) => {
    if (!Number.isFinite(x)) return nonFinite(x, plus);
    const [left, right] = sides[next++];
    return `${signOf(x, plus)}${left}.${right.padEnd(rightWidth)}`;
  });
  const width = longest(cells);
  return cells.map((cell) => cell.padStart(width));
}
