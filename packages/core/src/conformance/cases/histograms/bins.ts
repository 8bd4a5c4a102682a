import {
  ArgumentError,
  digitize,
  DTypeError,
  histogram,
  histogram2d,
  ShapeError,
} from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray } from "../../host-array.js";
import { samplesOf } from "../../samples.js";
import { compare } from "../ordering/lines.js";

export const binCases: Case[] = [
  ...forDTypes(["uint8", "int64", "float16", "float32", "float64"], [], (dtype) => ({
    name: "digitize: edges rise or fall, and a bin holds either of its own",
    async run(t) {
      const values = samplesOf(t, dtype, 40);
      const numbers = values.values.filter((x) => !Number.isNaN(x));
      const edges = [...numbers, ...numbers].slice(0, -60).sort(compare);
      const [x, rising] = [t.array(values, "stepped"), t.array(HostArray.vector(dtype, edges))];
      for (const right of [false, true]) {
        const below = values.map(
          (value) =>
            edges.filter(
              (edge) => compare(edge, value) < 0 || (!right && compare(edge, value) === 0),
            ).length,
          "int32",
        );
        await t.expect(digitize(x, rising, { right }), below);
        const above = below.map((count) => edges.length - count);
        await t.expect(digitize(x, rising.slice("::-1"), { right }), above);
      }
    },
  })),
  {
    name: "digitize: takes lists, other dtypes, no edges and its edges as out",
    tier: "full",
    async run(t) {
      const x = t.device.array([1, 3, 70_000], { dtype: "int32" });
      await t.holds(digitize(x, [3.5, 0.5], { dtype: "int64" }), [1n, 1n, 0n]);
      await t.holds(digitize(x, t.device.array([2, Infinity], { dtype: "float16" })), [0, 1, 1]);
      await t.holds(digitize(x.slice(1), []), 0);
      await t.holds(digitize(x.slice(":0"), [1]), []);
      await t.holds(digitize(x, x, { out: x }), [1, 2, 3]);
    },
  },
  {
    name: "digitize: whole edges stay exact where they reach past the dtype, as in histogram",
    tier: "full",
    async run(t) {
      const start = 1_700_000_000;
      const bins = [-1, start + 1, 2 ** 32];
      for (const dtype of ["int32", "uint64"] as const) {
        const x = t.device.array([0, start, start + 1], { dtype });
        await t.holds(digitize(x, bins), [1, 1, 2]);
        await t.holds(histogram(x, { bins }).counts, [2, 1]);
      }
    },
  },
  {
    name: "histogram: edges on the device that are out of order are a late error",
    tier: "full",
    async run(t) {
      const x = t.device.array([1, 2]);
      for (const [pattern, result] of [
        [
          /^histogram: edge 2 of bins is /,
          histogram(x, { bins: t.device.array([0, 2, 1]) }).counts,
        ],
        [/^histogram: edge 1 of bins is /, histogram(x, { bins: t.device.array([0, NaN]) }).edges],
        [/^digitize: edge 1 of bins is /, digitize(x, t.device.array([2, 3, 1]))],
      ] as const) {
        await t.rejects(ArgumentError, pattern, result.data());
        await t.rejects(ArgumentError, pattern, t.device.synchronize());
      }
      await t.device.synchronize();
    },
  },
  {
    name: "histogram: bad bins are refused, with their cause",
    run(t) {
      const [x, m] = [t.device.empty(4), t.device.empty([2, 2])];
      for (const [kind, pattern, options] of [
        [ArgumentError, /bins must be an integer of at least 1, not 0/, { bins: 0 }],
        [ArgumentError, /bins must be an integer .* not "auto"/, { bins: "auto" }],
        [ArgumentError, /at least 2 edges, not 1/, { bins: [1] }],
        [ArgumentError, /must be rising .* edge 2 is 1/, { bins: [0, 2, 1] }],
        [ArgumentError, /edge 0 is NaN/, { bins: [NaN, 1] }],
        [ShapeError, /must be a vector, not \[2, 2\]/, { bins: m }],
        [ArgumentError, /the lower first, not \[1, 0\]/, { range: [1, 0] }],
        [ArgumentError, /two finite numbers/, { range: [0, Infinity] }],
        [DTypeError, /fit in float32/, { range: [0, 1e60] }],
        [ShapeError, /weights has shape \[2, 2\], but x has \[4\]/, { weights: m }],
        [DTypeError, /cannot store float32/, { weights: x, dtype: "int32" }],
      ] as const)
        t.throws(kind, pattern, () => histogram(x, options as never));
      const complex = t.device.empty(4, { dtype: "complex64" });
      t.throws(DTypeError, /histogram: x cannot be complex64/, () => histogram(complex));
      t.throws(ShapeError, /histogram2d: y has shape \[2, 2\]/, () => histogram2d(x, m));
      t.throws(ArgumentError, /histogram2d: a range must be two/, () =>
        histogram2d(x, x, { range: [0, 1] as never }),
      );
      t.throws(ArgumentError, /digitize: .*monotonic.* edge 2 is 1/, () => digitize(x, [0, 2, 1]));
      t.throws(ArgumentError, /digitize: bins must be an array/, () => digitize(x, 3 as never));
    },
  },
];
