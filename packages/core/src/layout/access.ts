import type { Layout } from "./strides.js";

/** How a run of neighbours is fetched: in one aligned vector, as one repeated element, or singly. */
export type Access = "vector" | "same" | "strided";

/** The widest run, in elements. Plans are keyed by offsets modulo this. */
export const MAX_RUN = 16;

/** The access for runs of `width` along `axis` that start at multiples of `width`. */
export function accessAlong(
  { shape, strides, offset }: Layout,
  axis: number,
  width: number,
): Access {
  if (width === 1) return "strided";
  if (strides[axis] === 0) return "same";
  const isAligned =
    offset % width === 0 &&
    strides.every((stride, other) => other === axis || shape[other] === 1 || stride % width === 0);
  return strides[axis] === 1 && isAligned ? "vector" : "strided";
}
