// Every method of searching must give what sorting all the distances would, on any data.
import {
  argsort,
  cdist,
  jit,
  knn,
  reduction,
  UnsupportedError,
  type Device,
  type DType,
  type GpuArray,
} from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { stored } from "../../numbers.js";
import type { Random } from "../../random.js";
import type { Trial } from "../../trial.js";
import type { Name } from "./definitions.js";

/** Small searches count as large, and `cdist` sums each pair in one piece, as they do. */
const SMALL = {
  base: "gpu",
  groupSize: 32,
  fillingGroups: 8,
  longestChain: 32,
  tileThreads: 4,
  longestUnroll: 2,
} as const;

/** Makes the element in a row and a column. */
type Source = (row: number, column: number) => number;

const noise = (random: Random): number => random.uniform(-1, 1);

/** Rows within `radius` of one of some centres, which take turns. */
function clusters(random: Random, count: number, radius: number): Source {
  const centres: number[] = [];
  return (i, j) => (centres[j * count + (i % count)] ??= noise(random)) + radius * noise(random);
}

/** Noise, but for one element or for the whole of some rows. */
const spoiled =
  (...values: number[]) =>
  (random: Random): Source =>
  (i, j) =>
    i % 29 === 7 && (j === 1 || i % 2 === 0) ? values[i % values.length] : noise(random);

const DATA = {
  "spread out": (random) => () => noise(random),
  "far from the origin": (random) => () => 1e6 + 8 * noise(random),
  "in loose clusters": (random) => clusters(random, 60, 0.05),
  "in tight clusters": (random) => clusters(random, 2, 1e-4),
  "with many duplicates": (random) => clusters(random, 5, 0),
  "all equal": (random) => clusters(random, 1, 0),
  "ever nearer to the first": (random) => (i) => noise(random) * (i < 20 ? 1e-3 : 100 / i),
  "beyond float16": (random) => () => 1e9 * noise(random),
  "below float16": (random) => () => 1e-9 * noise(random),
  "of all magnitudes": (random) => (i) => 10 ** ((i % 49) - 24) * noise(random),
  "with one long axis": (random) => (_, j) => noise(random) * (j === 0 ? 1e5 : 1),
  "with NaN, infinities, 1e30 and zeros": spoiled(NaN, 1e30, Infinity, 0, -Infinity),
  "nearly all NaN": (random) => (i) => (i % 500 === 3 ? noise(random) : NaN),
  // Every element but the first rounds the same way in float16, by nearly the most that it can.
  "that round badly": (random) => (i) =>
    (i % 2 === 0 ? 1 : -1) * (1 + random.integer(0, 3) * 2 ** -11 + 2 ** -14 * noise(random)),
} satisfies Record<string, (random: Random) => Source>;

type Kind = keyof typeof DATA;

const KINDS = Object.keys(DATA) as Kind[];

interface Problem {
  readonly sizes: readonly [m: number, n: number, depth: number];
  readonly ks: readonly number[];
  readonly metric: Name;
  /** The kernel that shows which method ran. */
  readonly kernel: string;
  readonly dtype?: DType;
}

function operandsOf(t: Trial, device: Device, problem: Problem, kind: Kind): GpuArray[] {
  const { sizes, dtype = "float32" } = problem;
  const [m, n, depth] = sizes;
  const source: Source = DATA[kind](t.random);
  const fit = (x: number): number => (dtype === "int8" ? Math.round(100 * x) : x);
  return [m, n].map((rows) => {
    const host = HostArray.from(dtype, [rows, depth], (i, j) => stored(fit(source(i, j)), dtype));
    return device.array(host.values, { dtype, shape: host.shape });
  });
}

/** Each query's points in order, from the matrix of all distances. */
async function rankAll([x, y]: GpuArray[], metric: Name): Promise<[number, number][][]> {
  const widened = x.dtype === "float16" ? x.astype("float32") : x;
  const distances = [...(await cdist(widened, y, { metric }).data())].map(Number);
  const [n, sign] = [y.shape[0], metric === "dot" || metric === "cosineSimilarity" ? -1 : 1];
  return range(x.shape[0]).map((i) =>
    range(n)
      .map((j): [number, number] => [distances[i * n + j], j])
      .sort(([a], [b]) => Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || sign * (a - b) || 0),
  );
}

/** Only a device with a clock can say. */
async function kernelsOf(device: Device, work: () => void): Promise<string[] | undefined> {
  try {
    return (await device.profile(work)).kernels.map(({ kernel }) => kernel);
  } catch (error) {
    if (error instanceof UnsupportedError) return undefined;
    throw error;
  }
}

async function checkSearch(t: Trial, problem: Problem, kinds: readonly Kind[]): Promise<void> {
  const { metric, kernel } = problem;
  const device = await t.open({ profile: SMALL });
  for (const kind of kinds) {
    const [x, y] = operandsOf(t, device, problem, kind);
    const rankings = await rankAll([x, y], metric);
    for (const k of problem.ks) {
      const label = `${metric}, k = ${k}, ${problem.sizes.join(" by ")}, points ${kind}`;
      const { values, indices } = knn(x, y, k, { metric });
      const best = rankings.flatMap((ranking) => ranking.slice(0, k));
      for (const [field, found] of [values, indices].entries()) {
        const expected = best.map((record) => stored(record[field], found.dtype));
        await t.expect(found, new HostArray(found.dtype, [x.shape[0], k], expected), { label });
      }
      if (kind !== kinds[0]) continue;
      const ran = await kernelsOf(device, () => knn(x, y, k, { metric }).dispose());
      t.assert(ran?.some((own) => own.includes(kernel)) ?? true, `${label}: ${kernel} did not run`);
    }
  }
}

const SCREENED = { sizes: [37, 1100, 20], ks: [3], kernel: "screenPoints" } as const;
const STREAMED = { sizes: [37, 1100, 3], ks: [3], kernel: "streamPoints" } as const;
const IN_CELLS = { sizes: [37, 1100, 10], ks: [3], kernel: "measureCells" } as const;

const onAllData = (name: string, method: Omit<Problem, "metric">, metrics: Name[]): Case[] =>
  metrics.map((metric) => ({
    name: `knn: ${name} on hostile data, by ${metric}`,
    tier: "full",
    run: (t) => checkSearch(t, { ...method, metric }, KINDS),
  }));

const SOME: readonly Kind[] = ["spread out", "with many duplicates"];

export const searchCases: Case[] = [
  {
    name: "knn: screening and streaming are exact, far from the origin and among NaNs and ties",
    async run(t) {
      const kinds = [
        "far from the origin",
        "with NaN, infinities, 1e30 and zeros",
        "all equal",
      ] as const;
      for (const method of [SCREENED, STREAMED])
        await checkSearch(t, { ...method, metric: "euclidean" }, kinds);
    },
  },
  ...onAllData("the screen is exact", SCREENED, [
    "euclidean",
    "sqeuclidean",
    "cosine",
    "cosineSimilarity",
  ]),
  // Only with tensor cores is a dot product screened. Cells serve with or without them.
  ...onAllData("the screen or cells are exact", { ...SCREENED, kernel: "measureCells" }, ["dot"]),
  ...onAllData("streaming is exact", STREAMED, ["euclidean", "sqeuclidean", "dot", "cosine"]),
  ...onAllData("cells are exact", IN_CELLS, ["manhattan"]),
  ...forDTypes(["float16", "float64", "int8"], [], (dtype) => ({
    name: "knn: each method takes other dtypes",
    async run(t) {
      for (const method of [SCREENED, STREAMED])
        await checkSearch(t, { ...method, metric: "euclidean", dtype }, SOME);
      await checkSearch(t, { ...IN_CELLS, metric: "chebyshev", dtype }, SOME);
    },
  })),
  {
    name: "knn: the screen takes any k up to 256, and few points or many queries",
    tier: "full",
    async run(t) {
      const problem = { ...SCREENED, metric: "euclidean" } as const;
      await checkSearch(t, { ...problem, sizes: [16, 16_500, 9], ks: [1, 17, 256] }, SOME);
      await checkSearch(t, { ...problem, sizes: [700, 67, 64], ks: [1] }, SOME);
      await checkSearch(t, { ...problem, sizes: [20, 300, 301], ks: [2] }, SOME);
    },
  },
  {
    name: "knn: streaming takes 1 to 8 coordinates, and k up to 32",
    tier: "full",
    async run(t) {
      const problem = { ...STREAMED, metric: "euclidean" } as const;
      await checkSearch(t, { ...problem, sizes: [300, 32, 1], ks: [1, 32] }, SOME);
      await checkSearch(t, { ...problem, sizes: [9, 777, 8], ks: [10] }, SOME);
    },
  },
  {
    name: "knn: a metric may give complex distances",
    tier: "full",
    profile: "stress",
    async run(t) {
      const metric = reduction({
        map: (a, b) => b.sub(a),
        identity: 0,
        combine: (s, x) => s.add(x),
      });
      const points = range(300).map((i) => ({
        re: i === 299 ? 0 : 9 - (i % 7),
        im: i === 299 ? NaN : 1 - i,
      }));
      const [x, y] = [
        t.device.zeros([40, 1], { dtype: "complex64" }),
        t.device.array(points).reshape([-1, 1]),
      ];
      const order = await argsort(y, { axis: 0 }).data();
      for (const k of [2, 300]) {
        const { values, indices } = knn(x, y, k, { metric });
        await t.holds(indices.slice(-1), [...order.subarray(0, k)], `indices, k = ${k}`);
        await t.expect(
          values.slice(-1),
          HostArray.from("complex64", [k], (i) => points[order[i]]),
        );
      }
    },
  },
  {
    name: "knn: 10,000 equal rows tie by index",
    tier: "full",
    run: (t) =>
      checkSearch(t, { ...SCREENED, sizes: [16, 10_000, 20], metric: "euclidean" }, ["all equal"]),
  },
  {
    name: "knn: each method takes batches of views",
    tier: "full",
    async run(t) {
      const device = await t.open({ profile: SMALL });
      const metrics = ["euclidean", "euclidean", "manhattan"] as const;
      for (const [i, { sizes }] of [SCREENED, STREAMED, IN_CELLS].entries()) {
        const [m, n, depth] = sizes;
        const random = device.random({ seed: i });
        const x = random.normal([2, 1, depth, m]).transpose([0, 1, 3, 2]);
        const y = random.normal([2, n, depth + 1]).slice(":", "::-1", "1:");
        const { indices } = knn(x, y, 3, { metric: metrics[i] });
        for (const [a, b] of range(4).map((at) => [at >> 1, at & 1])) {
          const rankings = await rankAll([x.slice(a, 0), y.slice(b)], metrics[i]);
          const best = rankings.map((ranking) => ranking.slice(0, 3).map(([, index]) => index));
          await t.holds(indices.slice(a, b), best, `method ${i}, matrix ${a}, ${b}`);
        }
      }
    },
  },
  {
    name: "knn: one jitted or recorded search falls back only when its data needs that",
    tier: "full",
    async run(t) {
      const device = await t.open({ profile: SMALL });
      const problem = { ...SCREENED, metric: "euclidean" } as const;
      const [x, y] = operandsOf(t, device, problem, "spread out");
      const nearest = jit((a: GpuArray, b: GpuArray) => knn(a, b, 3).indices);
      const found = nearest(x, y);
      using recording = device.record(() => void found.assign(nearest(x, y)));
      for (const kind of ["in tight clusters", "spread out", "all equal"] as const) {
        operandsOf(t, device, problem, kind).forEach((own, i) => [x, y][i].assign(own));
        const rankings = await rankAll([x, y], "euclidean");
        const best = rankings.map((ranking) => ranking.slice(0, 3).map(([, index]) => index));
        recording.replay();
        await t.holds(found, best, `recorded, points ${kind}`);
        await t.holds(nearest(x, y), best, `jitted, points ${kind}`);
      }
    },
  },
];
