// What fuses, pinned by launch counts under the profile for GPUs.
import {
  argmin,
  blas,
  erf,
  exp,
  jit,
  logsumexp,
  maximum,
  roll,
  softmax,
  sqrt,
  type GpuArray,
  type Shape,
} from "../../../index.js";
import type { Case, Tier } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { download } from "../../placement.js";

type Floats = GpuArray<"float32">;

interface Program {
  readonly name: string;
  readonly tier?: Tier;
  readonly shapes: readonly Shape[];
  readonly launches: number;
  readonly run: (...arrays: Floats[]) => GpuArray | GpuArray[];
}

const ROWS = { axis: -1, keepdims: true } as const;

const gapsOf = (x: Floats, y: Floats): Floats => x.slice(":", null).sub(y);
const squared = (d: Floats): Floats => d.mul(d).sum({ axis: -1 });

const PROGRAMS: readonly Program[] = [
  {
    name: "a stencil of slices",
    tier: "quick",
    shapes: [[12, 14]],
    launches: 1,
    run(u) {
      const parts = [
        [":-2", "1:-1"],
        ["2:", "1:-1"],
        ["1:-1", ":-2"],
        ["1:-1", "2:"],
      ];
      const centre = u.slice("1:-1", "1:-1");
      return parts.reduce(
        (sum, at) =>
          sum.add(
            u
              .slice(...at)
              .sub(centre)
              .mul(0.1),
          ),
        centre,
      );
    },
  },
  {
    name: "a stencil of long, ragged rows, in place",
    shapes: [[2, 35, 255]],
    launches: 2,
    run: (u) => u.slice(":", "1:").assign(u.slice(":", "1:").add(u.slice(":", ":-1"))),
  },
  {
    name: "a stencil of rolls",
    shapes: [[9, 8]],
    launches: 1,
    run: (u) => roll(u, 1).add(roll(u, -1, { axis: 0 })),
  },
  {
    name: "layer norm and GELU",
    tier: "quick",
    shapes: [[5, 200], [200]],
    launches: 1,
    run(x, gain) {
      const d = x.sub(x.mean(ROWS));
      const y = d.div(sqrt(d.mul(d).mean(ROWS).add(1e-5))).mul(gain);
      return y.mul(erf(y.mul(Math.SQRT1_2)).add(1));
    },
  },
  {
    name: "rows too long for registers",
    shapes: [[3, 5001]],
    launches: 1,
    run: (x) => softmax(x.mul(2), { axis: 1 }),
  },
  {
    name: "rows written in place, beside their sums",
    shapes: [[7, 3, 12]],
    launches: 1,
    run(x) {
      const total = exp(x, { out: x }).sum({ axis: [1, 2], keepdims: true });
      return [x.div(total, { out: x }), total];
    },
  },
  {
    name: "maps before and after a reduction",
    shapes: [[30, 20], [20]],
    launches: 1,
    run: (x, y) => sqrt(x.mul(x).sum({ axis: 0 })).add(y),
  },
  {
    name: "sibling reductions",
    shapes: [[6, 50]],
    launches: 1,
    run: (x) => [x.sum({ axis: 1 }), x.max({ axis: 1 })],
  },
  {
    name: "results that share their work",
    shapes: [[99]],
    launches: 1,
    run: (x) => range(2).map((i) => exp(x).add(i)),
  },
  {
    name: "unit vectors",
    shapes: [[70, 3]],
    launches: 1,
    run: (p) => p.div(sqrt(p.mul(p).sum(ROWS))),
  },
  {
    name: "forces between all pairs",
    tier: "quick",
    shapes: [[131, 3]],
    launches: 1,
    run(p) {
      const d = gapsOf(p, p);
      const r = d.mul(d).sum(ROWS).add(0.5);
      return d.div(r.mul(sqrt(r))).sum({ axis: 1 });
    },
  },
  {
    name: "a Gaussian kernel",
    shapes: [[700, 3], [700]],
    launches: 2,
    run: (p, v) => exp(squared(gapsOf(p, p)).neg()).matmul(v),
  },
  {
    name: "a soft minimum",
    shapes: [
      [40, 2],
      [90, 2],
    ],
    launches: 1,
    run: (x, y) => logsumexp(squared(gapsOf(x, y)).neg(), { axis: 1 }),
  },
  {
    name: "nearest points",
    shapes: [
      [40, 2],
      [90, 2],
    ],
    launches: 1,
    run: (x, y) => argmin(squared(gapsOf(x, y)), { axis: 1 }),
  },
  {
    name: "distances between long rows",
    shapes: [
      [20, 40],
      [24, 40],
    ],
    launches: 1,
    run: (x, y) => sqrt(squared(y.sub(x.slice(":", null)))),
  },
  {
    name: "a map after a product",
    shapes: [[8, 9], [9, 8], [8]],
    launches: 1,
    run: (a, b, bias) => maximum(blas.gemm(a, b).sub(bias), 8),
  },
  {
    name: "an outer product of the peaks of rows",
    tier: "quick",
    shapes: [[17, 17]],
    launches: 2,
    run(x) {
      const peaks = x.max(ROWS).add(1);
      return peaks.matmul(peaks.T).add(1);
    },
  },
  {
    name: "dead and repeated work",
    shapes: [[40, 40]],
    launches: 2,
    run: (a) => (a.matmul(a.T), [a.matmul(a), a.matmul(a)]),
  },
];

/** The terms of all the sums are of modest size, so one allowance serves. */
const TOLERANCE = { ulps: 256, absolute: 1e-4 };

export const fusionCases: Case[] = [
  ...PROGRAMS.map(({ name, tier = "full", shapes, launches, run }): Case => ({
    name: `jit: fuses ${name}`,
    tier,
    profile: "gpu",
    async run(t) {
      const hosts = shapes.map((shape) =>
        HostArray.from("float32", shape, () => Math.fround(t.random.uniform(0.5, 1.5))),
      );
      const [plain, traced] = range(2).map(() => hosts.map((host) => t.array<"float32">(host)));
      const before = t.device.stats().launches;
      const actual = [jit(run)(...traced)].flat();
      const taken = t.device.stats().launches - before;
      t.assert(taken <= launches, `took ${taken} launches, not ${launches}`);
      for (const [i, expected] of [run(...plain)].flat().entries())
        await t.expect(actual[i], await download(expected), TOLERANCE);
    },
  })),
  {
    name: "jit: what is fused takes no memory, and may be larger than any buffer",
    async run(t) {
      const device = await t.open({ memoryLimit: 1 << 16 });
      const x = device.arange(8, { dtype: "float32" });
      const side = 2 ** 22;
      const corner = jit((a: Floats) =>
        a.slice(":1").broadcastTo([side, side]).add(1).mul(3).slice(":2", -1).copy(),
      );
      await t.holds(corner(x), [3, 3]);
      const points = device.arange(400, { dtype: "float32" });
      const below = jit((p: Floats) => p.slice(":", null).gt(p).sum({ axis: 1 }));
      await t.holds(below(points), range(400));
    },
  },
  {
    name: "jit: a kernel that would pass the device's limits is split",
    tier: "full",
    async run(t) {
      const arrays = range(150).map((i) => t.device.array([i, 1]));
      const total = jit((list: Floats[]) => list.reduce((sum, x, i) => sum.add(x.mul(i % 3))));
      const weighted = (of: (i: number) => number): number =>
        range(150).reduce((sum, i) => sum + of(i) * (i === 0 ? 1 : i % 3), 0);
      await t.holds(total(arrays), [weighted((i) => i), weighted(() => 1)]);
      const many = jit((x: Floats) => range(40).map((i) => x.add(i).sum()));
      for (const [i, sum] of many(t.device.ones(500)).entries()) await t.holds(sum, 500 * (i + 1));
    },
  },
];
