import {
  ArgumentError,
  DTypeError,
  jit,
  median,
  nanmedian,
  nanquantile,
  percentile,
  quantile,
  ShapeError,
  type FloatDType,
  type GpuArray,
  type IntegerDType,
} from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { isInexact, type Element } from "../../numbers.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";
import { compare, withTies } from "./lines.js";

type Real = FloatDType | IntegerDType | "bool";

const evenIfWhole = (x: number): number => (x % 2 === 1 ? x + 1 : Math.ceil(x));
const plotted = (a: number) => (n: number, q: number) => q * (n + 1 - 2 * a) + a - 1;

/** Hyndman and Fan's definitions: the place of quantile `q` among `n` elements, from 0. */
const PLACES = {
  linear: (n, q) => (n - 1) * q,
  lower: (n, q) => Math.floor((n - 1) * q),
  higher: (n, q) => Math.ceil((n - 1) * q),
  nearest: (n, q) => evenIfWhole((n - 1) * q - 0.5),
  midpoint: (n, q) => (Math.floor((n - 1) * q) + Math.ceil((n - 1) * q)) / 2,
  inverted_cdf: (n, q) => Math.ceil(n * q) - 1,
  averaged_inverted_cdf: (n, q) => (Math.ceil(n * q) - 1 + Math.floor(n * q)) / 2,
  closest_observation: (n, q) => evenIfWhole(n * q - 0.5) - 1,
  interpolated_inverted_cdf: (n, q) => n * q - 1,
  hazen: plotted(1 / 2),
  weibull: plotted(0),
  median_unbiased: plotted(1 / 3),
  normal_unbiased: plotted(3 / 8),
} satisfies Record<string, (n: number, q: number) => number>;

type Method = keyof typeof PLACES;

const PICKING: Method[] = ["lower", "higher", "nearest", "inverted_cdf", "closest_observation"];

interface Question {
  readonly q: readonly number[];
  readonly axis: readonly number[];
  readonly method?: Method;
  readonly skipsNan?: boolean;
  readonly kind?: ViewKind;
}

async function checkQuantiles(t: Trial, host: HostArray, question: Question): Promise<void> {
  const { q, axis, method = "linear", skipsNan = false, kind } = question;
  const lines: Element[][] = [];
  const { shape } = host.reduce("bool", axis, (line) => {
    const numbers = line.filter((x) => !Number.isNaN(x));
    return lines.push(skipsNan || numbers.length === line.length ? numbers.sort(compare) : []);
  });
  const estimates = q.flatMap((own) =>
    lines.map((line): [Element, scale: number] => {
      if (line.length === 0) return [NaN, 0];
      const place = Math.min(Math.max(PLACES[method](line.length, own), 0), line.length - 1);
      if (PICKING.includes(method)) return [line[place], 0];
      const [a, b] = [Math.floor(place), Math.ceil(place)].map((i) => Number(line[i]));
      // The place is itself rounded, which tells in float64.
      const drift = Math.abs(b - a) * (host.dtype === "float64" ? line.length : 1);
      return [a + (b - a) * (place % 1), drift];
    }),
  );
  const dtype = PICKING.includes(method) || isInexact(host.dtype) ? host.dtype : "float32";
  const epsilon = dtype === "float64" ? 2 ** -52 : 2 ** -23;
  const whole = [q.length, ...shape];
  await t.expect(
    (skipsNan ? nanquantile : quantile)(t.array<Real>(host, kind), q, { axis, method }),
    new HostArray(
      dtype,
      whole,
      estimates.map(([value]) => value),
    ),
    {
      label: JSON.stringify([host.shape, axis, method, kind]),
      ulps: PICKING.includes(method) ? 0 : 2,
      absolute: new HostArray(
        dtype,
        whole,
        estimates.map(([, scale]) => 2 * epsilon * scale),
      ),
    },
  );
}

export const quantileCases: Case[] = [
  {
    name: "ordering: a quantile beside an infinity is a number, and a NaN spoils a median",
    profile: "stress",
    async run(t) {
      const of = (...line: number[]): GpuArray<"float32"> => t.device.array(line);
      await t.holds(quantile(of(7, Infinity, 2), 0.5), 7);
      await t.holds(quantile(of(7, Infinity, 2), 0.75), Infinity);
      await t.holds(percentile(of(-Infinity, -Infinity, 2), 25), -Infinity);
      await t.holds(quantile(of(-Infinity, 2), 1 - 2 ** -40), -Infinity);
      await t.holds(quantile(of(-(2 ** 127), 2 ** 127), 0.75), 2 ** 126);
      await t.holds(median(of(2 ** 127, 1.5 * 2 ** 127)), 1.25 * 2 ** 127);
      await t.holds(median(of(1, NaN, 3)), NaN);
    },
  },
  ...underProfiles([], {
    name: "ordering: quantiles are selected from rows that many groups share, or one",
    async run(t) {
      const q = [0.25, 0.5, 1];
      await checkQuantiles(t, t.random.array("float32", [1, 20_000]), { q, axis: [1] });
      await checkQuantiles(t, withTies(t, [4, 4100]), { q, axis: [1] });
    },
  }),
  ...underProfiles([], {
    name: "ordering: quantiles of rows that are equal, sorted, of two values or partly NaN",
    async run(t) {
      const rows = [
        () => 3,
        (i: number) => i,
        (i: number) => (i % 2 === 0 ? -1 : 2 ** 100),
        (i: number) => (i === 77 ? NaN : -i),
        (i: number) => (i % 3 === 0 ? t.random.element("float32") : NaN),
        () => NaN,
      ];
      for (const length of [10, 3002, 30_000]) {
        const host = HostArray.from("float32", [rows.length, length], (row, i) => rows[row](i));
        for (const skipsNan of [false, true])
          await checkQuantiles(t, host, { q: [0, 0.5, 0.999], axis: [1], skipsNan });
      }
    },
  }),
  ...(Object.keys(PLACES) as Method[]).map((method): Case => ({
    name: `ordering: quantiles by the method ${method} round their places as float64 does`,
    tier: "full",
    async run(t) {
      // Row r has r numbers. In float64, 0.07 · 100 is over 7, and 0.29 · 100 is under 29.
      const host = HostArray.from("float32", [103, 102], (row, i) => (i < row ? 1 + i * i : NaN));
      const q = [1e-300, 1 / 3, 1 - 2 ** -53, ...range(201).map((i) => i / 200)];
      await checkQuantiles(t, host, { q, axis: [1], method, skipsNan: true });
    },
  })),
  ...forDTypes(["bool", "int8", "uint32", "int64", "float16", "float64"], [], (dtype) => ({
    name: "ordering: quantiles are floats, unless the method picks an element",
    profile: "stress",
    async run(t) {
      const host = t.random.array(dtype, [8, 300]);
      for (const method of ["linear", "higher"] as const)
        await checkQuantiles(t, host, { q: [0.3], axis: [1], method });
    },
  })),
  {
    name: "ordering: quantiles over any axes of any view",
    tier: "full",
    profile: "stress",
    async run(t) {
      const host = withTies(t, [20, 3, 21]);
      const axes = [[0, 2], [1], [0, 1, 2], []];
      for (const [i, kind] of VIEWS.entries())
        await checkQuantiles(t, host, { q: [0.4], axis: axes[i % axes.length], kind });
      await checkQuantiles(t, withTies(t, [300, 8]), { q: [0.4], axis: [0] });
    },
  },
  {
    name: "ordering: medians take keepdims and out, and empty, 0-D and broadcast arrays",
    tier: "full",
    async run(t) {
      const x = t.device.array([
        [4, 1, NaN],
        [2, 8, 6],
      ]);
      await t.holds(nanmedian(x, { axis: -1, keepdims: true }), [[2.5], [6]]);
      await t.holds(percentile(x.slice(1), Float64Array.of(0, 75), { keepdims: true }), [[2], [7]]);
      await t.holds(median(x.slice(1, 1)), 8);
      await t.holds(median(x.slice(1).broadcastTo([10_000, 3])), 6);
      await t.holds(median(t.device.empty([2, 0]), { axis: 1 }), [NaN, NaN]);
      t.equal(quantile(x, [], { axis: 0 }).shape, [0, 3]);
      await t.holds(median(x, { axis: 0, out: x.slice(0) }), [3, 4.5, NaN]);
    },
  },
  {
    name: "ordering: quantiles follow new data under jit and in a recording",
    tier: "full",
    async run(t) {
      const spread = (a: GpuArray<"float32">): GpuArray =>
        quantile(a.mul(2), [0.25, 1]).sub(median(a));
      const x = t.device.arange(20_001, { dtype: "float32" });
      const jitted = jit(spread);
      await t.holds(jitted(x), [0, 30_000]);
      using recording = t.device.record(() => spread(x));
      x.mul(3, { out: x });
      recording.replay();
      await t.holds(recording.result, [0, 90_000]);
      await t.holds(jitted(x), [0, 90_000]);
    },
  },
  {
    name: "ordering: quantiles refuse bad arguments",
    run(t) {
      const x = t.device.empty([3]);
      t.throws(ArgumentError, /quantile: q must be .* 0 to 1 .* not 50/, () => quantile(x, 50));
      t.throws(ArgumentError, /percentile: .* 0 to 100 .* NaN/, () => percentile(x, [1, NaN]));
      t.throws(ArgumentError, /method must be "linear"/, () =>
        quantile(x, 0, { method: "mean" as never }),
      );
      t.throws(ShapeError, /median: there is no axis 1/, () => median(x, { axis: 1 }));
      const [complex, none] = [
        t.device.empty([3], { dtype: "complex64" }),
        t.device.empty([0], { dtype: "int32" }),
      ];
      t.throws(DTypeError, /median: complex64 has no order/, () => median(complex as never));
      t.throws(ShapeError, /quantile: there is nothing/, () =>
        quantile(none, 0, { method: "lower" }),
      );
    },
  },
];
