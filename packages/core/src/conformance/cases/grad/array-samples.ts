import * as g from "../../../index.js";
import { integers, of, type Floats, type Sample, type Samples } from "./samples.js";

const block = (fn: (x: Floats) => Floats | readonly Floats[]): Sample[] => [of("2x3x4", fn)];

/** Over everything, along an axis, and along two that are not neighbours. */
const reducing = (
  fn: (x: Floats, options: { axis?: g.Axes; keepdims?: boolean }) => Floats,
): Sample[] =>
  block((x) => [fn(x, {}), fn(x, { axis: 1 }), fn(x, { axis: [2, 0], keepdims: true })]);

/** The same, with a NaN in a few places. */
const skipping = (fn: Parameters<typeof reducing>[0]): Sample[] =>
  reducing((x, options) =>
    fn(g.where(x.device.arange(24).reshape(x.shape).lt(2), NaN, x), options),
  );

const PAD_MODES = ["constant", "edge", "reflect", "symmetric", "wrap"] as const;

export const SHAPES: Samples = {
  broadcastArrays: [of("2x1 3", (a, b) => g.broadcastArrays(a, b))],
  concatenate: [
    of("2x3 2x1", (a, b) => [
      g.concatenate([a, b, a], { axis: 1 }),
      g.concatenate([b, a.T], { axis: null }),
    ]),
    of("40", (x) => g.concatenate(g.split(x, 40).toReversed())),
  ],
  stack: [of("3 3", (a, b) => g.stack([a, b, a], { axis: 1 }))],
  diag: [of("3 3x4", (a, b) => [g.diag(a, { k: 1 }), g.diag(b, { k: -1 })])],
  diagonal: block((x) => g.diagonal(x, { offset: 1, axis1: 1, axis2: 2 })),
  expandDims: block((x) => g.expandDims(x, { axis: 1 })),
  squeeze: [of("2x1x3", (x) => g.squeeze(x))],
  flip: block((x) => g.flip(g.sin(x), { axis: [0, 2] })),
  matrixTranspose: block(g.matrixTranspose),
  moveaxis: block((x) => g.moveaxis(g.sin(x), 0, -1).reshape([4, 6])),
  swapaxes: block((x) => g.swapaxes(x, 0, 2)),
  rot90: [of("2x3", (x) => g.rot90(x))],
  ravel: block((x) => g.ravel(x.T)),
  split: block((x) => g.split(g.sin(x), 2, { axis: 2 })),
  unstack: block((x) => g.unstack(g.sin(x), { axis: 1 }).slice(1)),
  meshgrid: [of("2 3", (a, b) => g.meshgrid(a, b))],
  slidingWindowView: [
    of("3x5", (x) => [
      g.slidingWindowView(x, [2, 3]),
      g.slidingWindowView(g.sin(x), 2, { axis: 1 }),
    ]),
  ],
  tile: [of("2x3", (x) => g.tile(x, [2, 1, 2]))],
  repeat: [
    of("2x3", (x) => [
      g.repeat(x, 2),
      g.repeat(x, [2, 0, 3], { axis: 1 }),
      g.repeat(x, [1, 2, 0, 1, 1, 2]),
    ]),
  ],
  roll: block((x) => [g.roll(x, 5), g.roll(x, [1, -1], { axis: [1, 2] })]),
  pad: PAD_MODES.map((mode) =>
    of("2x3", (x) =>
      g.pad(
        x,
        [
          [1, 0],
          [4, 2],
        ],
        { mode },
      ),
    ),
  ),
  tril: block((x) => g.tril(x)),
  triu: block((x) => g.triu(x, { k: 1 })),
};

export const REDUCTIONS: Samples = {
  sum: reducing(g.sum),
  mean: reducing(g.mean),
  prod: reducing((x, options) => g.prod(x.mul(0.3).add(1), options)),
  min: reducing(g.min),
  max: reducing(g.max),
  maxAndArgmax: reducing((x, options) => g.maxAndArgmax(x, options).values),
  variance: reducing(g.variance),
  std: reducing((x, options) => g.std(x, { ...options, ddof: 1 })),
  logsumexp: reducing(g.logsumexp),
  softmax: reducing((x, { axis }) => g.softmax(x, { axis })),
  norm: [2, 1, 3, -0.5, Infinity, -Infinity].map((ord) =>
    of("3x4", (x) => g.norm(ord < 0 ? x.add(2) : x, { ord, axis: 1 })),
  ),
  average: [of("3x4 4", (x, w) => [g.average(x), g.average(x, { axis: 1, weights: w.add(2) })])],
  nansum: skipping(g.nansum),
  nanprod: skipping((x, options) => g.nanprod(x.mul(0.3).add(1), options)),
  nanmean: skipping(g.nanmean),
  nanmin: skipping(g.nanmin),
  nanmax: skipping(g.nanmax),
  nanvar: skipping(g.nanvar),
  nanstd: skipping(g.nanstd),
  nanmedian: skipping(g.nanmedian),
  nanquantile: skipping((x, options) => g.nanquantile(x, 0.3, options)),
  cov: [of("3x5 5 5", (x, y, w) => [g.cov(x), g.cov(x, { y, aweights: w.add(2) })])],
  corrcoef: [of("3x6", (x) => g.corrcoef(x))],
  reduction: [
    of("3x4 4", (a, b) => {
      const parts = g.reduction({
        map: (x, y) => [x.sub(y).abs(), x.mul(y), y.add(2)],
        identity: [0, -Infinity, 1],
        combine: (s, t) => [s[0].add(t[0]), s[1].max(t[1]), s[2].mul(t[2])],
        finish: ([total, most, product], count) => [total.div(count).mul(most), g.log(product)],
      });
      return parts(a, b, { axis: 1 });
    }),
  ],
};

export const ORDERING: Samples = {
  cumsum: block((x) => [g.cumsum(x), g.cumsum(x, { axis: 1, includeInitial: true })]),
  cumprod: [
    of("2x6", (x) => [
      g.cumprod(x, { axis: 1 }),
      g.cumprod(g.maximum(x, 0), { includeInitial: true }),
    ]),
  ],
  sort: [of("3x6", (x) => [g.sort(x), g.sort(x, { axis: 0, descending: true })])],
  partition: [of("2x6", (x) => g.partition(x, 2))],
  topk: [of("2x7", (x) => [g.topk(x, 5).values, g.topk(x, 1, { axis: 0, largest: false }).values])],
  median: reducing(g.median),
  quantile: [
    of("2x7", (x) => [
      g.quantile(x, [0.1, 0.5, 1], { axis: 1 }),
      g.quantile(x, 0.4, { method: "higher" }),
    ]),
  ],
  percentile: [of("9", (x) => g.percentile(x, 30))],
};

const scattering = (fn: typeof g.addAt): Sample[] => [
  of("4x2 5x2 -", (x, values, one) => [
    fn(x.copy(), integers(x, [0, -1, 3, 1, 0]), values, { axis: 0 }),
    fn(x.T.copy(), integers(x, [2, 1]), one, { axis: 1 }),
  ]),
];

export const INDEXING: Samples = {
  take: block((x) => [
    g.take(x, [3, -1, 3, 0]),
    g.take(x, integers(x, [2, 0, -1, 2], [2, 2]), { axis: 1 }),
  ]),
  takeAlongAxis: [
    of("2x3 1x3", (x, y) => {
      const many = integers(x, [0, 2, 2, -1, 1, 1, 0, 0, 1, -3], [2, 5]);
      return [x, y].flatMap((own) => [
        g.takeAlongAxis(own, many),
        g.takeAlongAxis(own, many.slice(":", "3:")),
      ]);
    }),
  ],
  put: [...scattering(g.put), of("2x3 3", (x, values) => g.put(x.copy(), [5, 0, 5], values))],
  addAt: scattering(g.addAt),
  maximumAt: scattering(g.maximumAt),
  minimumAt: scattering(g.minimumAt),
  putAlongAxis: [
    of("2x3 2x2", (x, values) =>
      g.putAlongAxis(x.copy(), integers(x, [2, 0, 1, 1], [2, 2]), values),
    ),
  ],
  histogram: [
    of("9 9", (x, weights) => g.histogram(x, { bins: 3, range: [-0.8, 0.8], weights }).counts),
  ],
  histogram2d: [
    of(
      "9 9",
      (x, weights) =>
        g.histogram2d(x, g.flip(x), {
          bins: 2,
          range: [
            [-1, 1],
            [-1, 1],
          ],
          weights,
        }).counts,
    ),
  ],
};

/** A view of what a step wrote, whole or in part, and writes through views. */
export const METHODS: Samples<g.GpuArray> = {
  slice: block((x) => [
    x.slice(1, "::-2"),
    g.sin(x).slice(":", "1:", "1::2"),
    g.sin(x).slice(0, 1, 2),
  ]),
  reshape: block((x) => [
    g.sin(x).reshape([6, 4]).T,
    g.sin(x.reshape(24)).reshape([4, 6]).T.reshape(24),
  ]),
  transpose: block((x) => g.sin(x).transpose([1, 2, 0])),
  broadcastTo: [of("3x1", (x) => g.sin(x).broadcastTo([2, 3, 4]))],
  copy: block((x) => x.copy({ order: "F" })),
  astype: block((x) => x.astype(x.dtype).mul(x.mul(4).astype("int32"))),
  assign: [
    of("3x4 4", (x, row) => {
      const y = g.sin(x);
      const before = y.mul(y);
      y.slice(1).assign(row);
      y.slice(":", "1:").assign(y.slice(":", ":-1").mul(y.slice(":", "1:")));
      y.slice(2, "::2").assign(0);
      return [before, g.exp(y, { out: y })];
    }),
  ],
};
