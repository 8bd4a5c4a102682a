// The elementwise engine, on every layout. The operations' own values are checked elsewhere.
import { elementwise, type DType, type Shape } from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { broadcastShape, HostArray, range } from "../../host-array.js";
import { ALL_DTYPES } from "../../numbers.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";

async function checkSubtraction(
  t: Trial,
  shapes: readonly Shape[],
  views: readonly ViewKind[],
): Promise<void> {
  const [a, b] = shapes.map((shape) => t.random.array("float32", shape));
  const out = t.output("float32", broadcastShape(shapes), views[2]);
  t.array(a, views[0]).sub(t.array(b, views[1]), { out });
  await t.expect(
    out,
    HostArray.zip("float32", [a, b], (x, y) => x - y),
    { label: JSON.stringify([shapes, views]) },
  );
}

const sumAndDifference = elementwise((a, b) => [a.add(b), a.sub(b), a.gt(b)]);

async function checkTransposing(t: Trial, shape: number[], kind: ViewKind): Promise<void> {
  const [a, b] = [t.random.array("float32", shape), t.random.array("float32", shape)];
  const out = t.output("float32", shape, kind);
  t.array(a, "transposed").sub(t.array(b, kind), { out });
  const expected = HostArray.zip("float32", [a, b], (x, y) => x - y);
  await t.expect(out, expected, { label: JSON.stringify([shape, kind]) });
}

async function checkShifts(t: Trial, dtype: DType, shifts: readonly number[]): Promise<void> {
  const host = t.random.array(dtype, [3, 64]);
  const x = t.array(host);
  for (const shift of shifts) {
    for (const step of [1, -1]) {
      const start = step > 0 ? shift : 63 - shift;
      const view = x.slice(":", { start, stop: start + 32 * step, step });
      const expected = HostArray.from(dtype, [3, 32], (i, j) => host.at(i, start + j * step));
      const label = JSON.stringify({ shift, step });
      await t.expect(t.output(dtype, [3, 32]).assign(view), expected, { label });
    }
  }
}

export const elementwiseCases: Case[] = [
  ...underProfiles(["default", "stress"], {
    name: "elementwise: every length around a vector and a group",
    async run(t) {
      for (const length of [0, 1, 3, 4, 5, 255, 256, 257, 1027, 4099, 9000]) {
        await checkSubtraction(t, [[length], [length]], ["contiguous", "contiguous", "contiguous"]);
      }
    },
  }),
  ...underProfiles(["default", "wide"], {
    name: "elementwise: views and broadcasts",
    async run(t) {
      for (const kind of VIEWS)
        await checkSubtraction(
          t,
          [
            [9, 12],
            [9, 12],
          ],
          [kind, "contiguous", "padded"],
        );
      for (const kind of VIEWS)
        await checkSubtraction(
          t,
          [
            [3, 5, 7],
            [5, 1],
          ],
          ["contiguous", kind, kind],
        );
      for (const other of [[12], [9, 1], []])
        await checkSubtraction(t, [[9, 12], other], ["contiguous", "contiguous", "contiguous"]);
    },
  }),
  {
    name: "elementwise: random shapes and views",
    tier: "full",
    profile: "stress",
    async run(t) {
      for (let round = 0; round < 60; round++) {
        const shape = range(t.random.integer(0, 5)).map(() => t.random.pick([1, 2, 3, 4, 7, 8]));
        const part = (): Shape =>
          shape.slice(t.random.integer(0, 2)).map((length) => t.random.pick([length, length, 1]));
        await checkSubtraction(
          t,
          [part(), part()],
          range(3).map(() => t.random.pick(VIEWS)),
        );
      }
    },
  },
  ...forDTypes(ALL_DTYPES, ["bool", "float16", "int64"], (dtype) => ({
    name: "elementwise: stores touch their own cells alone",
    profile: "stress",
    async run(t) {
      for (const kind of ["contiguous", "offset", "stepped"] as const) {
        const host = t.random.array(dtype, [531]);
        await t.expect(t.output(dtype, [531], kind).assign(t.array(host, kind)), host, {
          label: kind,
        });
      }
    },
  })),
  {
    name: "elementwise: an output that overlaps an input changes nothing",
    async run(t) {
      const x = t.device.array(range(10_000), { shape: [100, 100] });
      x.add(x.T, { out: x });
      await t.expect(
        x,
        HostArray.from("float32", [100, 100], (i, j) => 101 * (i + j)),
      );
      const y = t.device.array(range(3000));
      y.slice("1:").assign(y.slice(":-1"));
      y.sub(y.slice(5), { out: y });
      await t.expect(
        y,
        HostArray.from("float32", [3000], (i) => Math.max(0, i - 1) - 4),
      );
    },
  },
  {
    name: "elementwise: one plan serves views at any offset, aliased or not",
    async run(t) {
      const x = t.device.array(range(128), { shape: [8, 16] });
      const other = t.device.array(range(16));
      for (const row of range(7)) x.slice(row).add(x.slice(row + 1), { out: x.slice(row + 1) });
      x.slice(0).add(other, { out: x.slice(0) });
      const expected = HostArray.from("float32", [8, 16], (i, j) =>
        i === 0 ? 2 * j : 8 * i * (i + 1) + (i + 1) * j,
      );
      await t.expect(x, expected);
    },
  },
  {
    name: "elementwise: several results come from one launch",
    async run(t) {
      const [a, b] = [t.device.array([1, 5]), t.device.array([[3], [4]], { dtype: "int32" })];
      const { launches } = t.device.stats();
      using results = sumAndDifference(a, b);
      t.equal(t.device.stats().launches - launches, 1, "launches");
      t.equal(await Promise.all(results.map((result) => result.toArray())), [
        [
          [4, 8],
          [5, 9],
        ],
        [
          [-2, 2],
          [-3, 1],
        ],
        [
          [false, true],
          [false, true],
        ],
      ]);
    },
  },
  {
    name: "elementwise: a literal infinity is a number like any other",
    async run(t) {
      const below = elementwise((x) => x.sub(Infinity).abs().neg());
      const scaled = elementwise((x) => x.mul(Infinity));
      const picked = elementwise((x) => x.sub(x.gt(0).select(Infinity, -Infinity)).abs().neg());
      const x = t.device.array([1, 0, -1, Infinity]);
      await t.holds(picked(x), [-Infinity, -Infinity, -Infinity, NaN]);
      await t.holds(below(x), [-Infinity, -Infinity, -Infinity, NaN]);
      await t.holds(scaled(x), [Infinity, NaN, -Infinity, Infinity]);
    },
  },
  {
    name: "elementwise: empty results launch nothing",
    run(t) {
      const x = t.device.empty([0, 3]);
      const { launches } = t.device.stats();
      t.equal(
        [x.add(x).shape, x.sum({ axis: 1 }).shape, x.matmul(x.T).shape],
        [[0, 3], [0], [0, 0]],
      );
      t.equal(t.device.stats().launches, launches, "launches");
    },
  },
  {
    name: "elementwise: 40 million ones plus 1 are all 2",
    tier: "full",
    needs: { bufferBytes: 160e6 },
    async run(t) {
      using result = t.device.scope(() => t.device.ones(40e6).add(1));
      t.assert(
        (await result.data()).every((value) => value === 2),
        "an element is not 2",
      );
    },
  },
  ...underProfiles(["stress"], {
    name: "elementwise: transposed inputs, in whole and ragged tiles",
    async run(t) {
      await checkTransposing(t, [68, 132], "padded");
      await checkTransposing(t, [67, 131], "offset");
      await checkTransposing(t, [36, 3, 40], "contiguous");
    },
  }),
  ...forDTypes(ALL_DTYPES, [], (dtype) => ({
    name: "elementwise: a transposing copy",
    profile: "stress",
    async run(t) {
      for (const shape of [
        [20, 36],
        [19, 21],
      ]) {
        const host = t.random.array(dtype, shape);
        await t.expect(t.output(dtype, shape).assign(t.array(host, "transposed")), host);
      }
    },
  })),
  ...forDTypes(["float32", "int8", "float16", "int64"], ["float32"], (dtype) => ({
    name: "elementwise: runs that start inside a vector, forwards and backwards",
    profile: "gpu",
    run: (t) => checkShifts(t, dtype, dtype === "float32" ? [0, 3] : [0, 1, 6, 15]),
  })),
];
