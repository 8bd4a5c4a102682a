// Each reduction against its definition, over dtypes, shapes, axes and views.
import {
  all,
  any,
  countNonzero,
  logsumexp,
  maxAndArgmax,
  norm,
  prod,
  softmax,
  std,
  variance,
  type DType,
  type GpuArray,
  type ReduceOptions,
  type Shape,
} from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range, sizeOf } from "../../host-array.js";
import {
  ALL_DTYPES,
  FLOATS,
  isComplex,
  isInexact,
  magnitude,
  minus,
  plus,
  stored,
  times,
  type Element,
} from "../../numbers.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";

interface Subject {
  readonly reduce: (x: GpuArray, options: ReduceOptions) => GpuArray;
  readonly dtype: (input: DType) => DType;
  readonly exact: (elements: Element[]) => Element;
}

/** The dtype of a real measure of elements. */
export const measureOf = (dtype: DType): DType =>
  dtype === "complex128" ? "float64" : dtype.startsWith("float") ? dtype : "float32";

export const total = (terms: readonly number[]): number => terms.reduce((a, b) => a + b, 0);

const isNonzero = (x: Element): boolean => magnitude(x) !== 0;

export function squaredDeviations(elements: Element[]): number {
  const mean = times(elements.reduce(plus, 0), 1 / elements.length);
  return total(elements.map((x) => magnitude(minus(x, mean)) ** 2));
}

const logOfSum = (elements: Element[]): number =>
  Math.log(total(elements.map((x) => Math.exp(Number(x)))));

const normOf = (ord: number, exact: (sizes: number[]) => number): Subject => ({
  reduce: (x, options) => norm(x, { ...options, ord }),
  dtype: measureOf,
  exact: (elements) => exact(elements.map(magnitude)),
});

const powerNorm = (p: number): Subject =>
  normOf(p, (sizes) => total(sizes.map((size) => size ** p)) ** (1 / p));

const SUBJECTS = {
  all: { reduce: all, dtype: () => "bool", exact: (elements) => elements.every(isNonzero) },
  any: { reduce: any, dtype: () => "bool", exact: (elements) => elements.some(isNonzero) },
  countNonzero: {
    reduce: countNonzero,
    dtype: () => "int32",
    exact: (elements) => elements.filter(isNonzero).length,
  },
  variance: {
    reduce: variance,
    dtype: measureOf,
    exact: (elements) => squaredDeviations(elements) / elements.length,
  },
  std: {
    reduce: (x, options) => std(x, { ...options, ddof: 0.5 }),
    dtype: measureOf,
    exact: (elements) => Math.sqrt(squaredDeviations(elements) / (elements.length - 0.5)),
  },
  norm2: powerNorm(2),
  norm1: powerNorm(1),
  norm3: powerNorm(3),
  normNegative: powerNorm(-1.5),
  norm0: normOf(0, (sizes) => sizes.filter(isNonzero).length),
  normMax: normOf(Infinity, (sizes) => Math.max(...sizes)),
  normMin: normOf(-Infinity, (sizes) => Math.min(...sizes)),
  logsumexp: { reduce: logsumexp, dtype: measureOf, exact: logOfSum },
} as const satisfies Record<string, Subject>;

type Name = keyof typeof SUBJECTS;

/** Tens of roundings at most lie on any path through a reduction's tree. float16 rounds once. */
export const ulpsFor = (dtype: DType): number => (dtype === "float16" ? 0.51 : 32);

async function check(
  t: Trial,
  names: readonly Name[],
  host: HostArray,
  axis: number[],
  kind: ViewKind,
): Promise<void> {
  const x = t.array(host, kind);
  for (const name of names) {
    const { reduce, dtype, exact }: Subject = SUBJECTS[name];
    const expected = host.reduce(dtype(host.dtype), axis, exact);
    const out = t.output(expected.dtype, expected.shape, kind);
    await t.expect(reduce(x, { axis, out }), expected, {
      label: JSON.stringify([name, host.shape, axis, kind]),
      ulps: ulpsFor(expected.dtype),
    });
  }
}

/** Rows of random elements, but for one of zeros and one with a single zero. */
const rowsOf = (t: Trial, dtype: DType): HostArray =>
  HostArray.from(dtype, [5, 152], (i, j) =>
    i === 1 || (i === 3 && j === 77) ? stored(0, dtype) : t.random.element(dtype),
  );

/** Elements from 1 to 9, of which no logarithm of a sum is near zero. */
const positives = (t: Trial, dtype: DType, shape: Shape): HostArray<number> =>
  HostArray.from(dtype, shape, () =>
    Number(stored(isInexact(dtype) ? t.random.uniform(1, 9) : t.random.integer(1, 9), dtype)),
  );

async function checkSoftmax(
  t: Trial,
  host: HostArray,
  axis: number[],
  kind: ViewKind,
): Promise<void> {
  const dtype = measureOf(host.dtype);
  const logs = host.reduce(dtype, axis, logOfSum);
  const expected = HostArray.from(dtype, host.shape, (...at) =>
    Math.exp(Number(host.at(...at)) - logs.at(...at.filter((_, i) => !axis.includes(i)))),
  );
  const x = t.array(host, kind);
  await t.expect(softmax(x, { axis, out: isInexact(host.dtype) ? x : undefined }), expected, {
    label: JSON.stringify(["softmax", host.shape, axis, kind]),
    ulps: ulpsFor(dtype),
  });
}

async function checkMaxAndArgmax(
  t: Trial,
  host: HostArray<number>,
  axis: number[],
  kind: ViewKind,
): Promise<void> {
  using best = maxAndArgmax(t.array(host, kind), { axis });
  await t.expect(
    best.values,
    host.reduce(host.dtype, axis, (row) => Math.max(...row)),
  );
  await t.expect(
    best.indices,
    host.reduce("int32", axis, (row) => row.indexOf(Math.max(...row))),
  );
}

export const propertyCases: Case[] = [
  ...forDTypes(ALL_DTYPES, [], (dtype) => ({
    name: "reductions: truth, spread and the Euclidean norm",
    run: (t) =>
      check(
        t,
        ["all", "any", "countNonzero", "variance", "norm2"],
        rowsOf(t, dtype),
        [1],
        "padded",
      ),
  })),
  ...forDTypes([...FLOATS, "int8", "complex64"], [], (dtype) => ({
    name: "reductions: std, and norms of other orders",
    run: (t) =>
      check(
        t,
        ["std", "norm0", "norm1", "norm3", "normNegative", "normMax", "normMin"],
        rowsOf(t, dtype),
        [1],
        "padded",
      ),
  })),
  ...forDTypes([...FLOATS, "uint8"], [], (dtype) => ({
    name: "reductions: logsumexp and softmax",
    async run(t) {
      const host = positives(t, dtype, [5, 152]);
      await check(t, ["logsumexp"], host, [1], "padded");
      await checkSoftmax(t, host, [1], "padded");
    },
  })),
  ...forDTypes(ALL_DTYPES, ["int32"], (dtype) => ({
    name: "reductions: products",
    async run(t) {
      // Odd integers wrap around without ever reaching zero.
      const factor = (): Element => {
        if (isInexact(dtype)) return stored(plus(1, times(t.random.element(dtype), 0.25)), dtype);
        return dtype === "bool"
          ? t.random.uniform() > 0.02
          : stored(2 * t.random.integer(-60, 60) + 1, dtype);
      };
      const host = HostArray.from(dtype, [6, 24], factor);
      const wide = dtype === "bool" ? "int32" : dtype.startsWith("u") ? "uint64" : "int64";
      const expected = isInexact(dtype)
        ? host.reduce(dtype, [1], (row) => row.reduce(times, 1))
        : host.reduce(wide, [1], (row) =>
            row.map((x) => BigInt(x as number)).reduce<Element>(times, 1n),
          );
      const ulps = ulpsFor(dtype) * (isComplex(dtype) ? 2 : 1);
      await t.expect(prod(t.array(host), { axis: 1 }), expected, { ulps });
    },
  })),
  {
    name: "reductions: accumulators of several parts survive being split",
    profile: "stress",
    run: (t) =>
      check(
        t,
        ["variance", "norm2", "logsumexp"],
        positives(t, "float32", [1500]),
        [0],
        "contiguous",
      ),
  },
  ...VIEWS.map((kind, i): Case => ({
    name: `reductions: statistics over random shapes and axes of ${kind} views`,
    tier: "full",
    profile: i % 3 === 2 ? "wide" : "stress",
    async run(t) {
      for (let round = 0; round < 3; round++) {
        const shape = range(t.random.integer(round, 4)).map(() =>
          t.random.pick([1, 2, 4, 5, 12, 23]),
        );
        const axis = range(shape.length)
          .filter(() => t.random.uniform() < 0.6)
          .reverse();
        const host = positives(t, "float32", shape);
        const names: Name[] = sizeOf(shape) % 2 === 0 ? ["variance", "norm3"] : ["std", "norm2"];
        await check(t, names, host, axis, kind);
        await checkSoftmax(t, host, axis, kind);
        await checkMaxAndArgmax(t, host.map(Math.floor), axis, kind);
      }
    },
  })),
];
