import { ArgumentError, argpartition, partition, ShapeError } from "../../../index.js";
import { forDTypes, underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import type { Element } from "../../numbers.js";
import { download, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";
import { compare, withEdges, withTies } from "./lines.js";

function isPartitioned(line: Element[], kth: readonly number[]): boolean {
  return kth.every((given) => {
    const k = given < 0 ? given + line.length : given;
    return line.every((x, i) => compare(x, line[k]) * (i - k) >= 0);
  });
}

async function checkPartition(
  t: Trial,
  host: HostArray,
  kth: number | number[],
  axis: number,
  kind: ViewKind = "contiguous",
): Promise<void> {
  const label = JSON.stringify([host.shape, kth, axis, kind]);
  const x = t.array(host, kind);
  const order = (await download(argpartition(x, kth, { axis }))) as HostArray<number>;
  const everyLine = (of: HostArray, holds: (line: Element[]) => boolean): boolean =>
    of.reduce("bool", [axis], holds).values.every(Boolean);
  const isPermutation = (line: Element[]): boolean =>
    line.toSorted(compare).every((index, i) => index === i);
  t.assert(everyLine(order, isPermutation), `${label}: the indices are no permutation`);

  const arranged = HostArray.from(host.dtype, host.shape, (...at) =>
    host.at(...at.with(axis, order.at(...at))),
  );
  t.assert(
    everyLine(arranged, (line) => isPartitioned(line, [kth].flat())),
    `${label}: an element is on the wrong side`,
  );
  await t.expect(partition(x, kth, { axis, out: x }), arranged, { label, signedZeros: true });
}

export const partitionCases: Case[] = [
  ...underProfiles([], {
    name: "ordering: partition puts each kth in its place, in short lines and long",
    async run(t) {
      await checkPartition(t, withTies(t, [5, 9]), [-1, 3], 1);
      await checkPartition(t, withTies(t, [20_001]), 7000, 0, "reversed");
      await checkPartition(t, withTies(t, [9000, 2]), [0, 4500, -1], 0);
      await checkPartition(t, withTies(t, [9000]), range(9), 0);
    },
  }),
  ...forDTypes(["int64", "float32", "complex64"], [], (dtype) => ({
    name: "ordering: partition splits edge values",
    profile: "stress",
    run: (t) => checkPartition(t, withEdges(t, dtype, [9000]), [4400, 8990], 0),
  })),
  {
    name: "ordering: partition takes empty arrays, and refuses a kth outside the axis",
    run(t) {
      t.equal(partition(t.device.empty([0, 3]), 1).shape, [0, 3]);
      t.equal(argpartition(t.device.empty([3, 0]), 0).shape, [3, 0]);
      const x = t.device.empty([2, 3]);
      t.throws(ShapeError, /partition: kth is -4, but the axis has 3/, () => partition(x, [0, -4]));
      t.throws(ArgumentError, /argpartition: kth must be an integer/, () => argpartition(x, 0.5));
    },
  },
];
