import { histogram, histogram2d, jit, type GpuArray } from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { roundTo, ulpOf } from "../../numbers.js";
import { samplesOf } from "../../samples.js";
import type { Trial } from "../../trial.js";

const numbersOf = async (x: GpuArray): Promise<number[]> =>
  Array.from<unknown, number>(await x.data(), Number);

/** The last bin whose lower edge a value has reached, or -1 if it is in none. */
const binOf = (x: number, edges: readonly number[]): number =>
  x <= edges[edges.length - 1]
    ? Math.min(
        edges.findLastIndex((edge) => edge <= x),
        edges.length - 2,
      )
    : -1;

function totalsOf(bins: readonly number[], count: number, weights?: readonly number[]): number[] {
  const totals = range(count).fill(0);
  bins.forEach((bin, i) => bin >= 0 && (totals[bin] += weights?.[i] ?? 1));
  return totals;
}

/** Checks the counts of a histogram against the edges that came with them, and gives those. */
async function checkCounts(
  t: Trial,
  values: readonly number[],
  found: { counts: GpuArray; edges: GpuArray },
): Promise<number[]> {
  const edges = await numbersOf(found.edges);
  const bins = values.map((x) => binOf(x, edges));
  const label = `${edges.length - 1} bins from ${edges[0]}`;
  await t.expect(found.counts, HostArray.vector("int32", totalsOf(bins, edges.length - 1)), {
    label,
  });
  return edges;
}

/** Even bins over ranges that are plain, awkward, finer than the floats, tiny and too wide. */
async function checkEvenBins(t: Trial, dtype: "float32" | "float64"): Promise<void> {
  const widest = dtype === "float32" ? 3e38 : 1.7e308;
  for (const [low, high, bins] of [
    [0, 1, 10],
    [-0.7, 2.3, 333],
    [1e8, 1e8 + 64, 50],
    [1e-25, 3e-25, 7],
    [-widest, widest, 6],
  ]) {
    const exact = range(bins + 1).map((i) => low * (1 - i / bins) + high * (i / bins));
    const around = exact.flatMap((edge) => [-1, 0, 1].map((n) => edge + n * ulpOf(edge, dtype)));
    const spread = range(500).map(() => 2 * t.random.uniform(low / 2, high / 2));
    // A device may take a subnormal number for 0.
    const normal = [...around, ...spread].filter((x) => x === 0 || Math.abs(x) > 1e-37);
    const values = [NaN, Infinity, -Infinity, ...normal].map((x) => roundTo(x, dtype));
    const found = histogram(t.array(HostArray.vector(dtype, values)), { bins, range: [low, high] });
    await checkCounts(t, values, found);
    const absolute = 4 * ulpOf(high, "float64");
    await t.expect(found.edges, HostArray.vector(dtype, exact), { ulps: 0.51, absolute });
  }
}

export const countCases: Case[] = [
  ...underProfiles(["default"], {
    name: "histogram: counts agree with the edges, for values on them and beside them",
    run: (t) => checkEvenBins(t, "float32"),
  }),
  {
    name: "histogram: float64 counts agree with their edges",
    tier: "full",
    needs: { dtypes: ["float64"] },
    run: (t) => checkEvenBins(t, "float64"),
  },
  ...forDTypes(["bool", "uint8", "int64", "float16", "float32", "float64"], [], (dtype) => ({
    name: "histogram: the range is that of the finite elements by default",
    async run(t) {
      const host = samplesOf(t, dtype);
      const compared = dtype === "float64" ? dtype : "float32";
      const values = host.values.map((x) => roundTo(Number(x), compared));
      const edges = await checkCounts(t, values, histogram(t.array(host, "reversed")));
      const finite = values.filter(Number.isFinite);
      t.equal([edges.length, edges[0], edges[10]], [11, Math.min(...finite), Math.max(...finite)]);
    },
  })),
  {
    name: "histogram: no elements, one, and equal ones get NumPy's ranges",
    tier: "full",
    async run(t) {
      for (const [x, options, counts, edges] of [
        [[], {}, [0, 0], [0, 0.5, 1]],
        [[NaN], {}, [0, 0], [0, 0.5, 1]],
        [3, {}, [0, 1], [2.5, 3, 3.5]],
        [[3, 3, 9], { range: [3, 3] }, [0, 2], [2.5, 3, 3.5]],
      ] as const) {
        using found = histogram(t.device.array(x), { bins: 2, ...options });
        t.equal([await found.counts.toArray(), await found.edges.toArray()], [counts, edges]);
      }
    },
  },
  ...underProfiles([], {
    name: "histogram: many bins of any view, with the values spread out or in one bin",
    async run(t) {
      for (const [width, kind] of [
        [1, "offset"],
        [1e-6, "offset"],
        [1, "transposed"],
      ] as const) {
        const host = HostArray.from("float32", [3, 401], () =>
          Math.fround(t.random.uniform(0, width)),
        );
        const found = histogram(t.array(host, kind), { bins: 10_000, range: [0, 1] });
        await checkCounts(t, host.values, found);
      }
    },
  }),
  {
    name: "histogram: edges may be uneven, equal or infinite, and meet integers exactly",
    tier: "full",
    async run(t) {
      const bins = [-Infinity, -0.5, 0, 0, 0.125, 0.5];
      const values = [...bins, NaN, ...t.random.array("float32", [300]).values];
      const x = t.device.array(values);
      for (const given of [bins, t.array(HostArray.vector("float32", bins), "reversed")])
        t.equal(await checkCounts(t, values, histogram(x, { bins: given })), bins);

      const times = t.device.array([0, 1, 2, 3, 4, 5], { dtype: "int32" }).add(2 ** 30);
      const marks = [1, 2, 4].map((i) => 2 ** 30 + i);
      await t.holds(histogram(times, { bins: marks }).counts, [1, 3]);
      const found = histogram(times, {
        bins: t.device.array(marks, { dtype: "int64" }),
        density: true,
      });
      await t.holds(found.counts, [0.25, 0.375]);
      await t.holds(found.edges, marks.map(BigInt));
    },
  },
  ...forDTypes(["int16", "float16", "float32", "float64"], [], (dtype) => ({
    name: "histogram: weights are summed as sum does, and a density integrates to 1",
    async run(t) {
      const bins = [-0.75, 0, 0.25, 0.875];
      const host = t.random.array("float32", [20, 15]);
      const amounts = HostArray.from(dtype, host.shape, () => t.random.integer(-3, 9));
      const [x, weights] = [t.array(host), t.array(amounts, "transposed")];
      const places = host.values.map((value) => binOf(value, bins));
      const totals = totalsOf(places, 3, amounts.values);
      const summed = HostArray.vector(dtype === "int16" ? "int64" : dtype, totals);
      await t.expect(histogram(x, { bins, weights }).counts, summed);

      const all = totals[0] + totals[1] + totals[2];
      const density = HostArray.from(
        dtype === "float64" ? dtype : "float32",
        [3],
        (i) => totals[i] / all / (bins[i + 1] - bins[i]),
      );
      await t.expect(histogram(x, { bins, weights, density: true }).counts, density, { ulps: 2 });
    },
  })),
  ...underProfiles([], {
    name: "histogram2d: each axis has its own bins, or both share them",
    async run(t) {
      const [xs, ys] = range(2).map(() => t.random.array("float32", [1001]));
      const [x, y] = [t.array(xs), t.array(ys, "stepped")];
      const uneven = [-0.5, 0, 0.25, 2];
      for (const [bins, shape, covered] of [
        [undefined, [10, 10]],
        [
          [3, 4],
          [3, 4],
          [[-0.5, 0.5], undefined],
        ],
        [
          [5, uneven],
          [5, 3],
        ],
        [uneven, [3, 3]],
      ] as const) {
        using found = histogram2d(x, y, { bins, range: covered });
        const [rows, columns] = [await numbersOf(found.xEdges), await numbersOf(found.yEdges)];
        if (covered) t.equal([rows[0], rows[3]], covered[0]);
        const places = xs.values.map((value, i) => {
          const [row, column] = [binOf(value, rows), binOf(ys.values[i], columns)];
          return row < 0 || column < 0 ? -1 : row * shape[1] + column;
        });
        const totals = totalsOf(places, shape[0] * shape[1]);
        await t.expect(found.counts, new HostArray("int32", shape, totals));
      }
    },
  }),
  {
    name: "histogram2d: a density is by area",
    tier: "full",
    async run(t) {
      const [x, y, weights] = [
        [0, 2, 2, 9],
        [0, 0, 4, 0],
        [1, 3, 4, 5],
      ].map((v) => t.device.array(v));
      const options = { bins: [[0, 1, 3], 2], weights, density: true } as const;
      const { counts, yEdges } = histogram2d(x, y, options);
      await t.holds(yEdges, [0, 2, 4]);
      await t.holds(counts.reshape(4).mul(32), [2, 0, 3, 4]);
    },
  },
  {
    name: "histogram: works under jit and record, and leaks nothing",
    tier: "full",
    async run(t) {
      const device = await t.open();
      const x = device.array([0, 1, 1, 4]);
      const doubled = (y: GpuArray): ReturnType<typeof histogram> =>
        histogram(y.mul(2), { bins: 2, weights: y });
      {
        using jitted = jit(doubled)(x);
        await t.holds(jitted.counts, [2, 4]);
        using recording = device.record(() => histogram(x, { bins: 2 }));
        x.slice(0).assign(-4);
        recording.replay();
        recording.replay();
        await t.holds(recording.result.counts, [1, 3]);
        await t.holds(recording.result.edges, [-4, 0, 4]);
        histogram2d(x, x, { bins: [[0, 1, 2], 3], density: true }).dispose();
      }
      x.dispose();
      t.equal(device.memory().live, 0, "live bytes");
    },
  },
];
