// Functions that are built on other operations must trace, fuse and replay as those do.
import {
  bitcast,
  convolve,
  convolve2d,
  cross,
  diag,
  diff,
  einsum,
  fullLike,
  gradient,
  hanning,
  hypot,
  interp,
  jit,
  kron,
  logspace,
  meshgrid,
  slidingWindowView,
  trace,
  trapezoid,
  unstack,
  vecdot,
  type GpuArray,
} from "../../../index.js";
import type { Case } from "../../case.js";
import { download } from "../../placement.js";

/** Functions of a matrix of shape `[8, 3]`, and the most launches that each may take. */
const PROGRAMS: Readonly<Record<string, readonly [(x: GpuArray) => GpuArray, number]>> = {
  "fullLike and bitcast": [(x) => bitcast(x.add(fullLike(x, 2)), "int32").gt(0x40000000), 1],
  "hanning and logspace": [
    (x) =>
      x
        .slice(":", 0)
        .mul(hanning(x.device, 8))
        .add(logspace(x.device, 0, 1, 8)),
    1,
  ],
  "meshgrid and unstack": [(x) => meshgrid(...unstack(x.T)).reduce((a, b) => a.add(b)), 1],
  "a sliding window": [(x) => slidingWindowView(x.abs(), 5, { axis: 0 }).mean({ axis: -1 }), 2],
  "cross and vecdot": [(x) => vecdot(cross(x, x.slice(0)), x.slice("::-1")).add(1), 1],
  "kron and trace": [(x) => trace(kron(x, x.T)).mul(2), 2],
  einsum: [(x) => einsum("ij,kj,k->i", x, x, x.slice(":", 0)).add(1), 2],
  diag: [(x) => diag(x.slice(0).add(1)), 2],
  "diff and trapezoid": [(x) => trapezoid(diff(x.abs(), { axis: 0 }), { axis: 0 }), 1],
  gradient: [(x) => gradient(x).reduce((a, b) => hypot(a, b)), 1],
  interp: [(x) => interp(x.mul(4), x.device.arange(8), x.slice(":", 0)).add(1), 2],
  convolutions: [(x) => convolve(convolve2d(x, x.T, { boundary: "wrap" }), x.slice(0)), 3],
};

export const compositeCases: Case[] = Object.entries(PROGRAMS).map(
  ([name, [program, launches]]) => ({
    name: `jit: fuses, and record replays, ${name}`,
    tier: "full",
    profile: "gpu",
    async run(t) {
      const [x, later] = [0, 1].map(() => t.array(t.random.array("float32", [8, 3])));
      using recording = t.device.record(() => program(x));
      x.assign(later);
      recording.replay();
      const expected = await download(program(x));
      await t.expect(recording.result, expected, { label: "the replay" });

      const before = t.device.stats().launches;
      const fused = jit(program)(x);
      const taken = t.device.stats().launches - before;
      t.assert(taken <= launches, `took ${taken} launches, not ${launches}`);
      await t.expect(fused, expected, { ulps: 16, absolute: 1e-5 });
    },
  }),
);
