// The ways in which the engines walk memory: by tiles, by vectors that a run straddles, and in parts.
import { argmax, argmin, cdist, knn, sort, take, type DType } from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { ALL_DTYPES } from "../../numbers.js";
import { place, VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";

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

/** Small whole numbers make every order of summing exact. */
async function checkLargeTiles(
  t: Trial,
  depths: readonly number[],
  kinds: readonly ViewKind[],
): Promise<void> {
  const device = await t.open({
    profile: { base: "nvidia", tileThreads: 4, fillingGroups: 1, longestUnroll: 2 },
  });
  for (const depth of depths) {
    const [x, y] = [36, 50].map((rows) =>
      HostArray.from("float32", [rows, depth], () => t.random.integer(-9, 9)),
    );
    const folded = (term: (a: number, b: number) => number): HostArray =>
      HostArray.from("float32", [36, 50], (i, j) =>
        range(depth).reduce((sum, p) => sum + term(x.at(i, p), y.at(j, p)), 0),
      );
    for (const kind of kinds) {
      const [a, b] = [x, y].map((host) => place(device, host, kind).view);
      const label = JSON.stringify([depth, kind]);
      await t.expect(
        cdist(a, b, { metric: "dot" }),
        folded((u, v) => u * v),
        { label },
      );
    }
  }
}

export const walkCases: Case[] = [
  {
    name: "cdist: stretched tiles, whose last stage is whole or short",
    run: (t) => checkLargeTiles(t, [264, 275], ["padded"]),
  },
  {
    name: "cdist: NVIDIA's tiles, shallow and deep, on every kind of view",
    tier: "full",
    run: (t) => checkLargeTiles(t, [3, 8, 24, 61, 272, 277], VIEWS),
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
  ...underProfiles([], {
    name: "reductions: sums of runs that start inside a vector",
    async run(t) {
      const x = t.device.array(range(5000));
      for (const start of range(4)) {
        const total = (4999 * 5000 - start * (start - 1)) / 2;
        await t.holds(x.slice({ start }).sum(), total);
        await t.holds(x.slice({ start }).slice("::-1").sum(), total);
      }
    },
  }),
  ...underProfiles([], {
    name: "reductions: the first of equal extremes wins, even of the worst values",
    async run(t) {
      const rows = [[], [5002], [2600, 5001], [1, 3000]].map((peaks) =>
        range(5003).map((i) => (peaks.includes(i) ? 0 : -Infinity)),
      );
      const x = t.device.array(rows);
      await t.holds(argmax(x, { axis: 1 }), [0, 5002, 2600, 1]);
      await t.holds(argmin(x.T.neg(), { axis: 0 }), [0, 5002, 2600, 1]);
      await t.holds(argmax(x.slice(":", "::-1"), { axis: 1 }), [0, 0, 1, 2002]);
      await t.holds(argmax(x.slice(2)), 2600);
    },
  }),
  ...underProfiles([], {
    name: "indexing: take of long rows, whole and ragged",
    async run(t) {
      for (const length of [17, 68, 131, 1300]) {
        const host = t.random.array("float32", [5, length]);
        const picks = [4, 0, 4];
        const out = t.output("float32", [3, length]);
        take(t.array(host), t.device.array(picks, { dtype: "int32" }), { axis: 0, out });
        await t.expect(
          out,
          HostArray.from("float32", [3, length], (i, j) => host.at(picks[i], j)),
        );
      }
    },
  }),
  ...underProfiles([], {
    name: "ordering: zeros keep their signs and their order through every merge",
    async run(t) {
      const line = range(20_000).map(() => t.random.pick([-0, 0, -1, 1]));
      const expected = HostArray.vector(
        "float32",
        line.toSorted((a, b) => a - b),
      );
      await t.expect(sort(t.device.array(line)), expected, { signedZeros: true });
    },
  }),
  {
    name: "knn: equal rows tie, whichever block they are in",
    tier: "full",
    profile: "stress",
    async run(t) {
      const row = t.random.array("float32", [37]);
      const data = t.array(HostArray.from("float32", [259, 37], (_, j) => row.at(j)));
      using found = knn(t.array(t.random.array("float32", [70, 37])), data, 3);
      await t.holds(
        found.indices,
        range(70).map(() => [0, 1, 2]),
      );
    },
  },
];
