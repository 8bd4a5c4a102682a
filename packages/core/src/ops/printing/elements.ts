// Elements of any dtype as text.
import { isComplex, isFloat, type DType, type FloatDType } from "../../dtype/dtypes.js";
import { realOf } from "../../dtype/promotion.js";
import type { DataOf } from "../../dtype/elements.js";
import { floatAlone, floatCells, longest } from "./floats.js";

const TRUTHS = ["False", "True"];

/** The only element of a 0-d array, as NumPy prints a scalar. */
export function elementAlone(data: DataOf<DType>, dtype: DType): string {
  const [re, im] = Array.from<number | bigint, number>(data, Number);
  if (dtype === "bool") return TRUTHS[re];
  if (isFloat(dtype)) return floatAlone(re, dtype).replace(/^-?\d+$/, "$&.0");
  if (!isComplex(dtype)) return String(data[0]);
  const part = realOf(dtype) as FloatDType;
  if (Object.is(re, 0)) return `${floatAlone(im, part)}j`;
  return `(${floatAlone(re, part)}${floatAlone(im, part, "+")}j)`;
}

/** A text for each element, all of one width. */
export function elementCells(data: DataOf<DType>, dtype: DType): string[] {
  const numbers = Array.from<number | bigint, number>(data, Number);
  if (dtype === "bool") return numbers.map((x) => TRUTHS[x].padStart(longest(TRUTHS)));
  if (isFloat(dtype)) return floatCells(numbers, dtype);
  if (isComplex(dtype)) {
    const [re, im] = (["", "+"] as const).map((plus, part) => {
      const parts = numbers.filter((_, i) => i % 2 === part);
      return floatCells(parts, realOf(dtype) as FloatDType, plus);
    });
    return re.map((cell, i) => cell + im[i].replace(/ *$/, "j$&"));
  }
  const texts = Array.from<number | bigint, string>(data, String);
  const width = longest(texts);
  return texts.map((text) => text.padStart(width));
}
