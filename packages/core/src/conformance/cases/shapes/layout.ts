// Known answers for layouts that array libraries tend to get wrong.
import { abs, concatenate, pad, repeat, roll, tile, triu } from "../../../index.js";
import type { Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";

export const layoutCases: Case[] = [
  {
    name: "layout: transposed and reversed inputs keep their order",
    async run(t) {
      const x = t.device.array([1, 2, 3, 4], { shape: [2, 2] });
      await t.expect(abs(x.T), new HostArray("float32", [2, 2], [1, 3, 2, 4]));
      await t.holds(t.device.array([1, 2, 3, 4, 5, 6]).slice("::-1").add(0), [6, 5, 4, 3, 2, 1]);
    },
  },
  {
    name: "layout: matmul into a view changes only the view's cells",
    async run(t) {
      const x = t.device.array([1, 2, 3, 4], { shape: [2, 2] });
      for (const kind of ["transposed", "stepped"] as const) {
        const out = x.matmul(x, { out: t.output("float32", [2, 2], kind) });
        await t.expect(out, new HostArray("float32", [2, 2], [7, 10, 15, 22]), { label: kind });
      }
    },
  },
  {
    name: "layout: triu of 400 by 400 ones holds 80,200 of them",
    async run(t) {
      const data = await triu(t.device.ones([400, 400])).data();
      t.equal(
        data.reduce((sum, value) => sum + value, 0),
        80_200,
      );
    },
  },
  {
    name: "layout: Fortran order changes strides and no values",
    tier: "full",
    async run(t) {
      const rows = [range(3), [3, 4, 5]];
      const [c, f] = [t.device.array(rows), t.device.array(rows, { order: "F" })];
      t.equal(
        [c.strides, f.strides],
        [
          [3, 1],
          [1, 2],
        ],
      );
      const results = [c, f].map((x) =>
        [concatenate([x, x], { axis: null }), roll(x, 1), repeat(x, 2), tile(x, 2), pad(x, 1)].map(
          (result) => result.toArray(),
        ),
      );
      t.equal(await Promise.all(results[1]), await Promise.all(results[0]));
    },
  },
];
