import { ArgumentError, isin, jit, unique, uniqueAll, type GpuArray } from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray } from "../../host-array.js";
import { toComplex, type Element } from "../../numbers.js";
import type { ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";
import { compare, orderOf, withEdges, withTies } from "./lines.js";

const isNan = (x: Element): boolean => Object.values(toComplex(x)).some(Number.isNaN);

const areEqual = (a: Element, b: Element): boolean => !isNan(a) && compare(a, b) === 0;

/** The flat indices of each member's occurrences. */
function membersOf({ values }: HostArray, equalNan: boolean): number[][] {
  const members: number[][] = [];
  for (const i of orderOf(values)) {
    const last = members.at(-1);
    if (last && (areEqual(values[last[0]], values[i]) || (equalNan && isNan(values[last[0]]))))
      last.push(i);
    else members.push([i]);
  }
  return members;
}

async function checkUnique(t: Trial, host: HostArray, kind?: ViewKind): Promise<void> {
  const x = t.array(host, kind);
  const valuesOf = (members: number[][]): HostArray =>
    HostArray.vector(
      host.dtype,
      members.map(([first]) => host.values[first]),
    );
  const label = JSON.stringify([host.shape, kind]);
  using distinct = await unique(x);
  await t.expect(distinct, valuesOf(membersOf(host, true)), { label, signedZeros: true });

  const members = membersOf(host, false);
  const inverse = host.values.map(() => -1);
  members.forEach((places, member) => places.forEach((i) => (inverse[i] = member)));
  using all = await uniqueAll(x);
  await t.expect(all.values, valuesOf(members), { label, signedZeros: true });
  await t.expect(
    all.indices,
    HostArray.vector(
      "int32",
      members.map(([first]) => first),
    ),
    { label },
  );
  await t.expect(
    all.counts,
    HostArray.vector(
      "int32",
      members.map(({ length }) => length),
    ),
    { label },
  );
  await t.expect(all.inverseIndices, new HostArray("int32", host.shape, inverse), { label });
}

export const setCases: Case[] = [
  {
    name: "ordering: unique gives one zero and one NaN",
    profile: "stress",
    async run(t) {
      using distinct = await unique(t.device.array([NaN, 0, -0, NaN]));
      await t.holds(distinct, [0, NaN]);
    },
  },
  {
    name: "ordering: uniqueAll keeps each NaN, unless equalNan says otherwise",
    tier: "full",
    async run(t) {
      const x = t.device.array([NaN, 0, -0, NaN]);
      using each = await uniqueAll(x);
      await t.holds(each.values, [0, NaN, NaN]);
      await t.holds(each.inverseIndices, [1, 0, 0, 2]);
      using merged = await uniqueAll(x, { equalNan: true, dtype: "int64" });
      await t.holds(merged.counts, [2n, 2n]);
      using distinct = await unique(x, { equalNan: false });
      await t.holds(distinct, [0, NaN, NaN]);
    },
  },
  ...underProfiles([], {
    name: "ordering: unique of no elements, of one, and of many",
    async run(t) {
      for (const shape of [[0, 2], [], [20_000]]) await checkUnique(t, withTies(t, shape));
      await checkUnique(t, withTies(t, [30, 40]), "transposed");
    },
  }),
  ...forDTypes(["bool", "int64", "float16", "float32", "complex64"], [], (dtype) => ({
    name: "ordering: unique and isin tell edge values apart",
    profile: "stress",
    async run(t) {
      const [host, members] = [withEdges(t, dtype, [500]), withEdges(t, dtype, [3, 9])];
      await checkUnique(t, host);
      const expected = host.map(
        (x) => members.values.some((member) => areEqual(x, member)),
        "bool",
      );
      await t.expect(isin(t.array(host), t.array(members)), expected);
    },
  })),
  {
    name: "ordering: unique along an axis compares whole slices",
    tier: "full",
    async run(t) {
      const points = t.device.array([
        [2, 0],
        [1, 5],
        [2, -0],
        [1, NaN],
        [1, 4],
        [1, NaN],
        [1, 5],
      ]);
      using all = await uniqueAll(points, { axis: 0 });
      await t.holds(all.values, [
        [1, 4],
        [1, 5],
        [1, NaN],
        [1, NaN],
        [2, 0],
      ]);
      await t.holds(all.indices, [4, 1, 3, 5, 0]);
      await t.holds(all.inverseIndices, [4, 1, 4, 2, 0, 3, 1]);
      await t.holds(all.counts, [1, 2, 1, 1, 2]);
      using columns = await unique(points.transpose(), { axis: -1, equalNan: true });
      await t.holds(columns, [
        [1, 1, 1, 2],
        [4, 5, NaN, 0],
      ]);
      using blank = await unique(t.device.empty([3, 0]), { axis: 0 });
      t.equal(blank.shape, [1, 0]);
    },
  },
  {
    name: "ordering: unique sees its operand as at the call, and leaves only its results",
    tier: "full",
    async run(t) {
      const x = t.device.array([3, 1, 3]);
      const pending = t.device.scope(() => ({ one: unique(x), all: uniqueAll(x) }));
      x.assign(9);
      x.dispose();
      using distinct = await pending.one;
      using all = await pending.all;
      await t.holds(distinct, [1, 3]);
      await t.holds(all.counts, [1, 2]);
    },
  },
  {
    name: "ordering: isin takes lists exactly, other dtypes, no members and invert",
    tier: "full",
    async run(t) {
      const ids = t.device.array([2 ** 24, 2 ** 24 + 1, -3], { dtype: "int32" });
      await t.holds(isin(ids, [2 ** 24 + 1, -3.5, 2 ** 40]), [false, true, false]);
      await t.holds(isin(ids, -3, { invert: true }), [true, true, false]);
      await t.holds(isin(ids, t.device.array([-3, NaN, 0.5])), [false, false, true]);
      await t.holds(isin(ids, [], { invert: true }), [true, true, true]);
      const shifted = jit((x: GpuArray) => isin(x.add(1), x));
      await t.holds(shifted(ids), [true, false, false]);
      t.throws(ArgumentError, /isin: "a" is no element/, () => isin(ids, ["a"] as never));
    },
  },
];
