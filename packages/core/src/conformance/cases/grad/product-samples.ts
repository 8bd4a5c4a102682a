import * as g from "../../../index.js";
import { blas } from "../../../index.js";
import { of, type Floats, type Sample, type Samples } from "./samples.js";

const METRICS = [
  "euclidean",
  "sqeuclidean",
  "manhattan",
  "chebyshev",
  "dot",
  "cosine",
  "cosineSimilarity",
] as const;
const MODES = ["full", "same", "valid"] as const;

const softGap = g.reduction({
  map: (a, b) => g.log1p(a.sub(b).mul(a.sub(b))),
  identity: 0,
  combine: (s, t) => s.add(t),
  finish: (total) => g.sqrt(total),
});

const convolutions = (fn: typeof g.convolve): Sample[] =>
  MODES.map((mode) => of("2x7 4", (a, b) => [fn(a, b, { mode }), fn(b, a, { mode })]));

const planeConvolutions = (fn: typeof g.convolve2d): Sample[] => [
  ...MODES.map((mode) => of("2x4x5 2x3", (a, b) => [fn(a, b, { mode }), fn(b, a, { mode })])),
  ...(["wrap", "symm"] as const).map((boundary) =>
    of("4x5 2x3", (a, b) => fn(a, b, { mode: "same", boundary })),
  ),
  of("3x3 2x2", (a, b) => fn(a, b, { fillvalue: 0.5 })),
];

const rising = (x: Floats): Floats =>
  x.mul(0.2).add(x.device.arange(x.size).sub(2).mul(0.5).astype(x.dtype));

export const PRODUCTS: Samples = {
  matmul: [
    of("3x4 4x2 4", (a, b, v) => [a.matmul(b), a.matmul(v), v.matmul(b), v.matmul(v)]),
    of("2x1x2x3 3x3x2 3x2", (a, b, c) => [g.matmul(a, b), g.matmul(a, c), g.matmul(c.T, b)]),
    of("17x5 5x16", (a, b) => g.matmul(a, b)),
  ],
  outer: [of("2x2 3", (a, b) => g.outer(a, b))],
  einsum: [
    of("3x3 2x3x4 4x2", (a, b, c) => [
      g.einsum("ii", a),
      g.einsum("ij,bjk,kb->ib", a, b, c),
      g.einsum("ii,bik->k", a, b),
    ]),
  ],
  tensordot: [
    of("2x3x4 4x3x2", (a, b) =>
      g.tensordot(a, b, {
        axes: [
          [1, 2],
          [1, 0],
        ],
      }),
    ),
  ],
  vecdot: [of("2x3 3", (a, b) => g.vecdot(a, b))],
  kron: [of("2x2 2x3", (a, b) => g.kron(a, b))],
  cross: [of("2x3 3", (a, b) => g.cross(a, b))],
  trace: [of("3x4", (x) => g.trace(x, { offset: 1 }))],
  distance: [
    ...METRICS.map((metric) => of("2x5 5", (a, b) => g.distance(a, b, { metric, axis: 1 }))),
    of("5 5", (a, b) => g.distance(a.add(1), b.add(1), { metric: "jaccard" })),
    of("5", (x) => g.distance(x, g.flip(x), { metric: "cosine" })),
  ],
  cdist: [
    ...[...METRICS, softGap].map((metric) => of("3x5 4x5", (a, b) => g.cdist(a, b, { metric }))),
    of("16x3 17x3", (a, b) => g.cdist(a, b.add(2))),
    of("16x5 17x5", (a, b) => g.cdist(a, b)),
  ],
  knn: [
    of("3x2 7x2", (queries, data) =>
      [queries, queries.slice(0)].map((own) => g.knn(own, data, 2).values),
    ),
    of("3x2 2x5x2", (queries, data) =>
      [queries, queries.slice(0)].map((own) => g.knn(own, data, 2, { metric: "dot" }).values),
    ),
  ],
};

export const SIGNAL: Samples = {
  convolve: convolutions(g.convolve),
  correlate: convolutions(g.correlate),
  convolve2d: planeConvolutions(g.convolve2d),
  correlate2d: planeConvolutions(g.correlate2d),
  diff: [of("2x5 -", (x, prepend) => g.diff(x, { n: 2, prepend }))],
  gradient: ([1, 2] as const).map((edgeOrder) =>
    of("3x5 5 -", (f, t, h) => g.gradient(f, { edgeOrder, spacing: [h.add(2), rising(t)] })),
  ),
  trapezoid: [of("2x5 5", (y, x) => [g.trapezoid(y, { x }), g.trapezoid(y, { dx: 0.5, axis: 0 })])],
  interp: [{}, { left: 2, right: 3 }, { period: 3 }].map((options) =>
    of("9 5 5", (x, xp, fp) => g.interp(x.mul(2), rising(xp), fp, options)),
  ),
};

/** Gives a routine its `alpha` and `beta` from the last argument, and an `out` from the one before. */
const updating = (
  shapes: string,
  fn: (a: Floats, b: Floats, update: { alpha: Floats; beta: Floats; out: Floats }) => Floats,
): Sample[] => [
  of(`${shapes} 2`, (a, b, out, factors) =>
    fn(a, b, { alpha: factors.slice(0), beta: factors.slice(1), out: out.copy() }),
  ),
];

const symmetric = (fn: typeof blas.symv): Sample[] =>
  updating("3x3 2x3 2x3", (a, x, update) => fn(a, x, { ...update, uplo: "lower" }));
const sided = (fn: typeof blas.symm): Sample[] =>
  updating("3x3 2x3 2x3", (a, b, update) => fn(a, b, { ...update, uplo: "upper", side: "right" }));
const outer = (fn: typeof blas.geru): Sample[] =>
  updating("2 3 2x3", (x, y, { alpha, out }) => fn(x, y, { alpha, out }));
const rankOne = (fn: typeof blas.syr): Sample[] =>
  updating("3 - 3x3", (x, _, { alpha, out }) => fn(x, { alpha, out, uplo: "upper" }));
const rankTwo = (fn: typeof blas.syr2): Sample[] =>
  updating("3 3 3x3", (x, y, { alpha, out }) => fn(x, y, { alpha, out, uplo: "lower" }));
const rankK = (fn: typeof blas.syrk): Sample[] =>
  updating("3x2 - 3x3", (a, _, update) => fn(a, { ...update, uplo: "lower" }));
const rank2K = (fn: typeof blas.syr2k): Sample[] => [
  of("2x3 2x3", (a, b) => fn(a, b, { uplo: "upper", trans: "transpose" })),
];

/** The diagonal is kept from 0, for the solves. */
const dominant = (a: Floats): Floats => a.add(a.device.eye(3, { dtype: a.dtype }).mul(3));

const triangular = (fn: typeof blas.trmv): Sample[] => [
  of("3x3 2x3", (a, x) => [
    fn(dominant(a), x, { uplo: "lower" }),
    fn(a, x, { uplo: "lower", trans: "transpose", diag: "unit" }),
  ]),
];

const sidedTriangular = (fn: typeof blas.trmm): Sample[] => [
  of("3x3 2x3x3 -", (a, b, alpha) => [
    fn(dominant(a), b, { uplo: "upper", alpha }),
    fn(a, b, { uplo: "lower", side: "right", diag: "unit" }),
  ]),
];

const inPairs = (fn: (x: Floats, y: Floats, setting: Floats) => void): Sample[] => [
  of("3 3 5", (a, b, setting) => {
    const [x, y] = [a.copy(), b.copy()];
    fn(x, y, setting);
    return [x, y];
  }),
];

/** Over lists of views of one array, which would otherwise share a launch. */
const listing = (
  shapes: string,
  fn: (a: Floats[], b: Floats[], out: Floats[]) => unknown,
): Sample[] => [
  of(shapes, (a, b, given) => {
    const out = given.copy();
    fn([...g.unstack(a)], [...g.unstack(b)], [...g.unstack(out)]);
    return out;
  }),
];

const WINDOW = { stride: [2, 1], padding: 1, dilation: [1, 2] } as const;

export const BLAS: Samples<typeof blas> = {
  asum: [of("2x3", (x) => blas.asum(x))],
  nrm2: [of("2x3", (x) => blas.nrm2(x))],
  dot: [of("2x3 3", (a, b) => blas.dot(a, b))],
  dotu: [of("3 3", (a, b) => blas.dotu(a, b))],
  dotc: [of("3 3", (a, b) => blas.dotc(a, b))],
  copy: [of("3", (x) => blas.copy(x))],
  scal: [of("3 -", (x, alpha) => blas.scal(x, { alpha }))],
  axpy: updating("3 - 3", (x, _, { alpha, out }) => blas.axpy(x, { alpha, out })),
  swap: inPairs((x, y) => blas.swap(x, y)),
  rot: inPairs((x, y, own) => blas.rot(x, y, { c: own.slice(0), s: own.slice(1) })),
  rotm: inPairs((x, y, own) => blas.rotm(x, y, g.put(own.copy(), [0], -1))),
  had: updating("3 3 3", blas.had),
  omatcopy: updating("2x3 - 3x2", (a, _, { alpha, out }) =>
    blas.omatcopy(a, { alpha, out, trans: "transpose" }),
  ),
  gemv: updating("3x2 3 2", (a, x, update) => blas.gemv(a, x, { ...update, trans: "transpose" })),
  gemm: updating("3x2 3x4 2x2x4", (a, b, update) =>
    blas.gemm(a, b, { ...update, transA: "transpose" }),
  ),
  symv: symmetric(blas.symv),
  hemv: symmetric(blas.hemv),
  symm: sided(blas.symm),
  hemm: sided(blas.hemm),
  trmv: triangular(blas.trmv),
  trsv: triangular(blas.trsv),
  trmm: sidedTriangular(blas.trmm),
  trsm: sidedTriangular(blas.trsm),
  ger: outer(blas.ger),
  geru: outer(blas.geru),
  gerc: outer(blas.gerc),
  syr: rankOne(blas.syr),
  her: rankOne(blas.her),
  syr2: rankTwo(blas.syr2),
  her2: rankTwo(blas.her2),
  syrk: rankK(blas.syrk),
  herk: rankK(blas.herk),
  syr2k: rank2K(blas.syr2k),
  her2k: rank2K(blas.her2k),
  axpyBatch: listing("2x3 2 2x3", (x, _, out) => blas.axpyBatch(x, { out, alpha: 2 })),
  gerBatch: listing("2x2 2x3 2x2x3", (x, y, out) => blas.gerBatch(x, y, { out })),
  gemvBatch: listing("2x2x3 2x3 2x2", (a, x, out) => blas.gemvBatch(a, x, { out, beta: 0.5 })),
  gemmBatch: listing("2x2x3 2x3x2 2x2x2", (a, b, out) => blas.gemmBatch(a, b, { out })),
  im2col: [of("2x4x4", (image) => blas.im2col(image, { kernel: 2, ...WINDOW }))],
  col2im: updating("4x12 - 1x4x4", (columns, _, update) =>
    blas.col2im(columns, { size: 4, kernel: 2, ...WINDOW, ...update }),
  ),
  convgemm: updating("2x2x4x4 2x2x2x2 2x2x3x4", (image, kernels, update) =>
    blas.convgemm(image, kernels, { ...WINDOW, ...update }),
  ),
};
