import type { DType } from "../../../index.js";
import { exactly, sumsOf, type Bounded } from "../../bounds.js";
import { coordinatesOf, range, sizeOf, type HostArray } from "../../host-array.js";
import { times } from "../../numbers.js";

/** Einstein's sum, term by term. Every axis has a letter, and the result's are given. */
export function contracted(
  dtype: DType,
  subscripts: string,
  arrays: readonly HostArray[],
): Bounded {
  const [terms, [kept]] = subscripts
    .split("->")
    .map((side) => side.split(",").map((term) => Array.from(term)));
  const summed = [...new Set(terms.flat())].filter((label) => !kept.includes(label));
  const lengthOf = (label: string): number =>
    terms
      .flatMap((term, i) => arrays[i].shape.filter((_, axis) => term[axis] === label))
      .find((length) => length !== 1) ?? 1;
  const [labels, inner] = [[...kept, ...summed], summed.map(lengthOf)];
  return sumsOf(dtype, kept.map(lengthOf), (...outer) =>
    range(sizeOf(inner)).map((flat) => {
      const at = [...outer, ...coordinatesOf(flat, inner)];
      return arrays
        .map((x, i) => exactly(x.at(...terms[i].map((label) => at[labels.indexOf(label)])), dtype))
        .reduce(times);
    }),
  );
}
