// Lines to order, plain loops over them, and the order that NumPy sorts elements in.
import type { DType, Shape } from "../../../index.js";
import { HostArray, range } from "../../host-array.js";
import { isComplex, isInexact, leastNormalOf, toComplex, type Element } from "../../numbers.js";
import { edgesOf } from "../../samples.js";
import type { Trial } from "../../trial.js";

/** Few distinct values, so that an unstable sort shows. */
export const withTies = (t: Trial, shape: Shape): HostArray<number> =>
  HostArray.from("float32", shape, () => t.random.integer(-150, 150));

function awkwardOf(dtype: DType): Element[] {
  if (!isInexact(dtype)) return edgesOf(dtype);
  const subnormals = [0.5, 0.25, -0.5].map((x) => x * leastNormalOf(dtype));
  if (!isComplex(dtype)) return [...edgesOf(dtype), ...subnormals];
  const parts = [NaN, -Infinity, -1, -0, 0, 2, Infinity];
  return parts.flatMap((re) => parts.map((im) => ({ re, im })));
}

/** Every other element is at an edge of the dtype. */
export function withEdges(t: Trial, dtype: DType, shape: Shape): HostArray {
  const awkward = awkwardOf(dtype);
  return HostArray.from(dtype, shape, (...at) =>
    at[at.length - 1] % 2 === 0 ? t.random.pick(awkward) : t.random.element(dtype),
  );
}

/** Replaces each line along `axis` with `change` of it, which gives `length` elements. */
export function alongLines<T extends Element>(
  host: HostArray<T>,
  axis: number,
  dtype: DType,
  change: (line: T[]) => Element[],
  length = host.shape[axis],
): HostArray {
  const lines = new Map<string, Element[]>();
  return HostArray.from(dtype, host.shape.with(axis, length), (...at) => {
    const key = at.toSpliced(axis, 1).join();
    const line =
      lines.get(key) ?? change(range(host.shape[axis]).map((i) => host.at(...at.with(axis, i))));
    lines.set(key, line);
    return line[at[axis]];
  });
}

/** 0 for a number; for the rest, which of its parts are NaN. */
function nanClass(x: Element): number {
  const { re, im } = toComplex(x);
  return 2 * Number(Number.isNaN(re)) + Number(Number.isNaN(im));
}

function compareValues(a: Element, b: Element): number {
  if (typeof a !== "object" || typeof b !== "object") return Number(a > b) - Number(a < b);
  return compareValues(a.re, b.re) || compareValues(a.im, b.im);
}

/** Negative if `a` sorts before `b`, and 0 if they tie. */
export const compare = (a: Element, b: Element, descending = false): number =>
  nanClass(a) - nanClass(b) || (descending ? compareValues(b, a) : compareValues(a, b));

/** The indices of a stable sort. */
export const orderOf = (line: readonly Element[], descending = false): number[] =>
  range(line.length).sort((i, j) => compare(line[i], line[j], descending));
