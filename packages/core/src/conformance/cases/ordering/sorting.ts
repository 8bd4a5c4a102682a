import { ArgumentError, argsort, DTypeError, ShapeError, sort, topk } from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { ALL_DTYPES, bitsOf, type Element } from "../../numbers.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";
import { alongLines, orderOf, withEdges, withTies } from "./lines.js";

/** The first `count` of each sorted line, and where they came from. */
function ranked(host: HostArray, axis: number, descending: boolean, count?: number): HostArray[] {
  const order = (line: Element[]): number[] => orderOf(line, descending);
  return [
    alongLines(host, axis, host.dtype, (line) => order(line).map((i) => line[i]), count),
    alongLines(host, axis, "int32", order, count),
  ];
}

async function checkSort(
  t: Trial,
  host: HostArray,
  axis: number,
  kind: ViewKind = "contiguous",
  descending = false,
): Promise<void> {
  const [x, [values, indices]] = [t.array(host, kind), ranked(host, axis, descending)];
  const label = JSON.stringify([host.shape, axis, kind, descending]);
  const out = t.output(host.dtype, host.shape, kind);
  await t.expect(sort(x, { axis, descending, out }), values, { label, signedZeros: true });
  await t.expect(argsort(x, { axis, descending }), indices, { label });
}

async function checkTopk(
  t: Trial,
  host: HostArray,
  k: number,
  axis: number,
  largest: boolean,
): Promise<void> {
  using best = topk(t.array(host), k, { axis, largest });
  const [values, indices] = ranked(host, axis, largest, k);
  const label = JSON.stringify([host.shape, k, axis, largest]);
  await t.expect(best.values, values, { label });
  await t.expect(best.indices, indices, { label });
}

export const sortingCases: Case[] = [
  ...underProfiles(["stress"], {
    name: "ordering: sort is stable at every length",
    async run(t) {
      for (const length of [0, 1, 2, 7, 8, 224, 448, 449, 1792, 1793, 7001])
        await checkSort(t, withTies(t, [length]), 0);
      for (const line of [range(2000), range(2000).reverse(), range(2000).fill(1)])
        await checkSort(t, HostArray.vector("float32", line), 0);
    },
  }),
  ...underProfiles([], {
    name: "ordering: sort of many short rows, a few long ones, and columns",
    async run(t) {
      for (const shape of [
        [700, 3],
        [41, 30],
        [3, 2500],
      ]) {
        for (const axis of [0, 1]) await checkSort(t, withTies(t, shape), axis, "contiguous", true);
      }
    },
  }),
  ...VIEWS.map((kind): Case => ({
    name: `ordering: sort of random shapes and axes of ${kind} views`,
    tier: "full",
    profile: "stress",
    async run(t) {
      for (let round = 0; round < 6; round++) {
        const shape = range(t.random.integer(1, 4)).map(() => t.random.pick([0, 1, 2, 5, 9, 24]));
        await checkSort(t, withTies(t, shape), t.random.integer(0, shape.length), kind);
      }
    },
  })),
  ...forDTypes(ALL_DTYPES, ["float32"], (dtype) => ({
    name: "ordering: sort puts edge values in order and NaN last, in both directions",
    profile: "stress",
    async run(t) {
      const host = withEdges(t, dtype, [1000]);
      for (const descending of [false, true]) await checkSort(t, host, 0, "contiguous", descending);
    },
  })),
  ...forDTypes(["bool", "int16", "uint32", "int64", "float32", "float64"], [], (dtype) => ({
    name: "ordering: sort of rows that are long enough to go by digits",
    // Only a CPU's profile takes wide keys by digits.
    profile: bitsOf(dtype) > 32 ? "default" : "stress",
    async run(t) {
      await checkSort(t, withEdges(t, dtype, [2, 20_001]), 1, "contiguous", dtype === "int16");
    },
  })),
  ...underProfiles([], {
    name: "ordering: a sort by digits is stable, whether digits are all alike or all differ",
    async run(t) {
      const length = t.device.info.profile.groupSize > 64 ? 62_000 : 16_000;
      const line = range(length).map((i) => (i < 5000 ? 7 : i < 9000 ? -i : t.random.bits() | 0));
      const host = HostArray.vector("int32", line);
      await t.expect(argsort(t.array(host)), ranked(host, 0, false)[1]);
    },
  }),
  ...underProfiles(["stress"], {
    name: "ordering: topk gives the start of the sort, for every k",
    async run(t) {
      const host = withTies(t, [5003]);
      for (const k of [0, 1, 10, 448, 500, 2000, 5003]) await checkTopk(t, host, k, 0, k % 4 > 0);
    },
  }),
  ...underProfiles([], {
    name: "ordering: topk takes the first of many equal elements, in short rows and long",
    async run(t) {
      for (const shape of [
        [70, 300],
        [1, 40_000],
      ]) {
        const host = HostArray.from("float32", shape, () => t.random.pick([-0, 0, 0, -1, NaN]));
        await checkTopk(t, host, 30, 1, true);
      }
    },
  }),
  ...forDTypes(["int8", "uint64", "float16", "complex64"], [], (dtype) => ({
    name: "ordering: topk selects among edge values",
    profile: "stress",
    run: (t) => checkTopk(t, withEdges(t, dtype, [9, 401]), 40, 1, dtype !== "float16"),
  })),
  {
    name: "ordering: topk along rows and columns",
    tier: "full",
    profile: "stress",
    async run(t) {
      const host = withTies(t, [1000, 11]);
      for (const axis of [0, 1]) await checkTopk(t, host, 5, axis, true);
      const best = topk(t.device.array([1, NaN, 3, 3]), 3, { dtype: "int64" });
      await t.holds(best.indices, [2n, 3n, 0n]);
    },
  },
  {
    name: "ordering: sort may write over its input, and takes a broadcast one",
    tier: "full",
    async run(t) {
      const host = withTies(t, [3000]);
      const x = t.array(host);
      await t.expect(sort(x, { out: x }), ranked(host, 0, false)[0]);
      await t.holds(argsort(t.device.array([2, 1]).broadcastTo([2, 2]), { dtype: "int64" }), [
        [1n, 0n],
        [1n, 0n],
      ]);
    },
  },
  {
    name: "ordering: sort of a million elements",
    tier: "full",
    async run(t) {
      // The multiplier is coprime to the length, so this is a permutation.
      const length = 1_000_003;
      const scrambled = Int32Array.from({ length }, (_, i) => (i * 618_033) % length);
      using x = t.device.array(scrambled);
      using order = argsort(x);
      const misplaced = (await order.data()).findIndex((from, to) => scrambled[from] !== to);
      t.equal(misplaced, -1, "the first wrong index");
    },
  },
  ...underProfiles(["stress"], {
    name: "ordering: zeros keep their signs and their order through every pass",
    async run(t) {
      const pick = (): number => t.random.pick([-0, 0, Math.fround(t.random.uniform(-1, 1))]);
      const line = range(t.device.info.profile.groupSize > 64 ? 62_000 : 16_000).map(pick);
      const expected = HostArray.vector(
        "float32",
        line.toSorted((a, b) => a - b),
      );
      await t.expect(sort(t.device.array(line)), expected, { signedZeros: true });
    },
  }),
  {
    name: "ordering: sort and topk refuse bad arguments",
    run(t) {
      const x = t.device.empty([2, 3]);
      t.throws(ShapeError, /sort: there is no axis -1 in a 0-D/, () => sort(x.slice(0, 0)));
      t.throws(ShapeError, /topk: k is 4, but the axis has only 3/, () => topk(x, 4));
      t.throws(ArgumentError, /topk: k must be an integer/, () => topk(x, -1));
      t.throws(ArgumentError, /sort: descending/, () => sort(x, { descending: 1 as never }));
      const long = x.slice(0, 0).broadcastTo(2 ** 31);
      t.throws(DTypeError, /argsort: .*dtype: "int64"/, () => argsort(long));
    },
  },
];
