// The reductions that pass over NaN, against their definitions on the elements that are left.
import {
  ArgumentError,
  DTypeError,
  elementwise,
  jit,
  nanargmax,
  nanargmin,
  nanmax,
  nanmean,
  nanmin,
  nanprod,
  nanstd,
  nansum,
  nanToNum,
  nanvar,
  ShapeError,
  type DType,
  type GpuArray,
  type ReduceOptions,
} from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import {
  epsilonOf,
  FLOATS,
  isComplex,
  leastNormalOf,
  plus,
  stored,
  times,
  toComplex,
  type Element,
} from "../../numbers.js";
import type { ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";
import { measureOf, squaredDeviations, ulpsFor } from "./properties.js";

const isPresent = (x: Element): boolean => !Object.values(toComplex(x)).some(Number.isNaN);

function ascending(a: Element, b: Element): number {
  const [x, y] = [toComplex(a), toComplex(b)];
  return x.re - y.re || x.im - y.im;
}

const least = (elements: Element[]): Element => elements.toSorted(ascending)[0];
const greatest = (elements: Element[]): Element => elements.toSorted((a, b) => ascending(b, a))[0];

interface Subject {
  readonly reduce: (x: GpuArray, options: ReduceOptions) => GpuArray;
  readonly dtype?: (input: DType) => DType;
  readonly exact: (present: Element[], all: Element[]) => Element;
}

const SUBJECTS = {
  nansum: { reduce: nansum, exact: (x) => x.reduce(plus, 0) },
  nanprod: { reduce: nanprod, exact: (x) => x.reduce(times, 1) },
  nanmean: { reduce: nanmean, exact: (x) => times(x.reduce(plus, 0), 1 / x.length) },
  nanmin: { reduce: nanmin, exact: least },
  nanmax: { reduce: nanmax, exact: greatest },
  nanargmin: { reduce: nanargmin, dtype: () => "int32", exact: (x, all) => all.indexOf(least(x)) },
  nanargmax: {
    reduce: nanargmax,
    dtype: () => "int32",
    exact: (x, all) => all.indexOf(greatest(x)),
  },
  nanvar: { reduce: nanvar, dtype: measureOf, exact: (x) => squaredDeviations(x) / x.length },
  nanstd: {
    reduce: (x, options) => nanstd(x, { ...options, ddof: 1 }),
    dtype: measureOf,
    exact: (x) => Math.sqrt(squaredDeviations(x) / (x.length - 1)),
  },
} as const satisfies Record<string, Subject>;

type Name = keyof typeof SUBJECTS;

async function check(
  t: Trial,
  names: readonly Name[],
  host: HostArray,
  axis: number[],
  kind: ViewKind,
): Promise<void> {
  const x = t.array(host, kind);
  for (const name of names) {
    const { reduce, dtype = () => host.dtype, exact }: Subject = SUBJECTS[name];
    const expected = host.reduce(dtype(host.dtype), axis, (all) =>
      exact(all.filter(isPresent), all),
    );
    const out = t.output(expected.dtype, expected.shape, kind);
    const ulps = /min|max/.test(name) ? 0 : ulpsFor(expected.dtype);
    await t.expect(reduce(x, { axis, out }), expected, { label: name, ulps });
  }
}

/** Elements near `centre`, of which a third are NaN, the first of each row among them. */
function gappy(t: Trial, dtype: DType, shape: number[], centre: number): HostArray {
  const gap = isComplex(dtype) ? { re: 5, im: NaN } : NaN;
  return HostArray.from(dtype, shape, (...at) =>
    at.at(-1) === 0 || t.random.uniform() < 0.33
      ? gap
      : stored(plus(centre, times(t.random.element(dtype), 0.25)), dtype),
  );
}

export const ignoringNanCases: Case[] = [
  {
    name: "reductions: nanvar loses no digits to a large mean, and nanargmax passes over NaN",
    run: (t) =>
      check(t, ["nanvar", "nanargmax"], gappy(t, "float32", [3, 40], 1e5), [1], "contiguous"),
  },
  ...forDTypes([...FLOATS, "complex64"], [], (dtype) => ({
    name: "reductions: those that ignore NaN agree with their definitions",
    run: (t) =>
      check(t, Object.keys(SUBJECTS) as Name[], gappy(t, dtype, [5, 44], 1), [1], "padded"),
  })),
  ...underProfiles([], {
    name: "reductions: those that ignore NaN survive being split, with long gaps",
    async run(t) {
      const full = gappy(t, "float32", [3, 2, 1500], -1e5);
      const host = HostArray.from("float32", full.shape, (i, j, k) =>
        k < 900 ? NaN : full.at(i, j, k),
      );
      await check(t, ["nanmean", "nanmax", "nanargmin", "nanstd"], host, [2, 0], "reversed");
    },
  }),
  {
    name: "reductions: those that ignore NaN heed infinities, and slices with little else",
    tier: "full",
    async run(t) {
      const device = await t.open();
      const x = device.array([
        [NaN, NaN, NaN],
        [NaN, Infinity, NaN],
        [NaN, NaN, 3],
        [NaN, -Infinity, -Infinity],
      ]);
      const axis = 1;
      await t.holds(nansum(x, { axis }), [0, Infinity, 3, -Infinity]);
      await t.holds(nanprod(x, { axis }), [1, Infinity, 3, Infinity]);
      for (const reduce of [nanmean, nanmin, nanmax] as Subject["reduce"][])
        await t.holds(reduce(x, { axis }), [NaN, Infinity, 3, -Infinity]);
      await t.holds(nanvar(x, { axis }), [NaN, NaN, 0, NaN]);
      await t.holds(nanvar(device.array([[1, NaN, 3]]), { axis, ddof: 2 }), [NaN]);
      for (const place of [nanargmin, nanargmax]) {
        await t.holds(place(x.slice("1:"), { axis, keepdims: true }), [[1], [2], [1]]);
        await t.rejects(ArgumentError, /nanarg.*only NaN/, place(x, { axis }).data());
      }
      const none = device.zeros(0);
      await t.holds(nansum(none), 0);
      for (const result of [nanmean(none), nanstd(none)]) await t.holds(result, NaN);
      t.throws(ShapeError, /nanmin: there is nothing/, () => nanmin(none));
      t.throws(ShapeError, /nanargmax: there is nothing/, () => nanargmax(none));
      t.throws(DTypeError, /nanmean: int32/, () => nanmean(x, { dtype: "int32" }));
      await t.holds(nanargmin(device.array(4), { dtype: "int64" }), 0n);
    },
  },
  {
    name: "reductions: those that ignore NaN take integers, and keep float16 in float32",
    tier: "full",
    async run(t) {
      const x = t.device.array([2 ** 30 + 2, 2 ** 30, 2 ** 30 + 1], { dtype: "int32" });
      const results = [nansum(x), nanmean(x), nanmin(x), nanargmin(x), nanvar(x, { ddof: 1 })];
      const expected = [3n * 2n ** 30n + 3n, 2 ** 30, 2 ** 30, 1, 1];
      for (const [i, result] of results.entries()) await t.holds(result, expected[i]);
      const halves = t.device.array([60000, NaN, 60000], { dtype: "float16" });
      await t.holds(nanmean(halves), 60000);
      await t.holds(nansum(halves, { dtype: "float32" }), 120000);
    },
  },
  {
    name: "reductions: those that ignore NaN take one launch, and fuse under jit",
    tier: "full",
    async run(t) {
      const x = t.device.array(range(2).map((i) => [i, NaN, i + 4]));
      const rows = { axis: 1, keepdims: true };
      const standardise = jit((a: GpuArray) =>
        nanToNum(a.sub(nanmean(a, rows)).div(nanstd(a, rows))),
      );
      const before = t.device.stats().launches;
      const [totals, scores] = [nansum(x, rows), standardise(x)];
      t.equal(t.device.stats().launches - before, 2, "launches");
      await t.holds(totals, [[4], [6]]);
      await t.holds(
        scores,
        range(2).map(() => [-1, 0, 1]),
      );
    },
  },
  ...forDTypes(FLOATS, [], (dtype) => ({
    name: "elementwise: nanToNum replaces what is not finite",
    async run(t) {
      const max = (2 / leastNormalOf(dtype)) * (2 - epsilonOf(dtype));
      const x = t.array(HostArray.vector(dtype, [NaN, Infinity, -Infinity, -0, 2.5]), "reversed");
      await t.holds(nanToNum(x), [0, max, -max, -0, 2.5]);
      await t.holds(elementwise((a) => nanToNum(a, { posinf: Infinity }))(x), [
        0,
        Infinity,
        -max,
        -0,
        2.5,
      ]);
      nanToNum(x, { nan: 0.5, posinf: 7, neginf: -9, out: x });
      await t.holds(x, [0.5, 7, -9, -0, 2.5]);
    },
  })),
  {
    name: "elementwise: nanToNum mends each part of a complex number, and leaves integers alone",
    tier: "full",
    async run(t) {
      const z = t.device.array([
        { re: NaN, im: 2 },
        { re: 1, im: -Infinity },
      ]);
      await t.holds(nanToNum(z, { nan: 3, neginf: -4 }), [
        { re: 3, im: 2 },
        { re: 1, im: -4 },
      ]);
      await t.holds(
        nanToNum(t.device.array([1, 200], { dtype: "uint8" }), { nan: -0.5 }),
        [1, 200],
      );
      t.throws(ArgumentError, /nanToNum: nan must be a number/, () =>
        nanToNum(z, { nan: "0" as never }),
      );
    },
  },
];
