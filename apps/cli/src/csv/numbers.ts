// Numbers as spreadsheets write them.

export const DECIMAL_MARKS = ["point", "comma"] as const;

export type DecimalMark = (typeof DECIMAL_MARKS)[number];

/** Digits may be grouped in threes, by the other mark, an apostrophe or a space of any width. */
const wholeGroupedBy = (other: string): string =>
  String.raw`(?:[1-9]\d{0,2}([${other}'’\s])\d{3}(?:\1\d{3})*|\d+)`;

const signedWithExponent = (digits: string): RegExp =>
  new RegExp(String.raw`^[+\-−]?(?:${digits})(?:[eE][+\-−]?\d+)?$`);

const PATTERNS = {
  point: signedWithExponent(String.raw`${wholeGroupedBy(",")}(?:\.\d*)?|\.\d+`),
  // A comma that lacks a digit on either side is next to an empty cell.
  comma: signedWithExponent(String.raw`${wholeGroupedBy(".")}(?:,\d+)?`),
};

/** A cell's value under one convention, or undefined if it has none. */
export function readNumber(cell: string, mark: DecimalMark): number | undefined {
  const match = PATTERNS[mark].exec(cell);
  if (!match) return undefined;
  const grouping = match.at(1);
  const digits = grouping ? cell.replaceAll(grouping, "") : cell;
  return Number(digits.replace(",", ".").replaceAll("−", "-"));
}

export const isNumber = (cell: string): boolean =>
  PATTERNS.point.test(cell) || PATTERNS.comma.test(cell);

const MISSING =
  /^([+-]?(nan|inf|infinity|∞)|n\/?a|<na>|null|none|true|false|[-?.]|#[A-Z/0]+[!?]?)$/i;

/** Whether a cell stands where a number should, as `NA`, `#DIV/0!` and `$5` do, and is no name. */
export const isValue = (cell: string): boolean =>
  isNumber(cell) || MISSING.test(cell) || /^\P{L}*\d\P{L}*$/u.test(cell);
