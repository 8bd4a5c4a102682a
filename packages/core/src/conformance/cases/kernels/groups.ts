import { kernel, type KernelDefinition } from "../../../index.js";
import type { Case } from "../../case.js";
import { HostArray, range, sizeOf } from "../../host-array.js";

const ROUNDS = 3;

/** The loop shows whether one round's shared memory is safe from the next. */
const combining = (groupSize: readonly number[]): KernelDefinition =>
  kernel({
    name: "combining",
    params: {
      x: { dtype: "int32", rank: 3 },
      out: { dtype: "int32", rank: 4, access: "readwrite" },
    },
    groupSize,
    body(k, { x, out }) {
      k.loop(x.shape[1], (round) => {
        const own = x.get([k.group, round, k.thread]);
        const sum = k.groupReduce(own.astype("float32"), (a, b) => a.add(b));
        const [, argmax] = k.groupReduce([own, k.thread], ([a, i], [b, j]) => {
          const isFirst = a.gt(b).or(a.eq(b).and(i.lt(j)));
          return [a.max(b), isFirst.select(i, j)];
        });
        // Composing the maps v → 3v + own does not commute.
        const { exclusive, inclusive, total } = k.groupScan(
          [k.constant(3, "int32"), own],
          ([m, c], [n, d]) => [m.mul(n), c.mul(n).add(d)],
          [1, 0],
        );
        [sum.astype("int32"), argmax, exclusive[1], inclusive[1], total[1]].forEach((value, i) =>
          out.set([k.group, round, k.thread, i], value),
        );
      });
    },
  });

const composed = (values: number[]): number => values.reduce((v, c) => (3 * v + c) | 0, 0);

const QUICK = [[64], [7, 5]];
const FULL = [[1], [2], [3], [16], [32], [96], [8, 4, 4], [255], [256]];

const combiningCases = [...QUICK, ...FULL].map((groupSize): Case => ({
  name: `kernels: every thread gets a group's reduce and scan (${groupSize.join(" by ")})`,
  tier: QUICK.includes(groupSize) ? "quick" : "full",
  async run(t) {
    const shape = [5, ROUNDS, sizeOf(groupSize)];
    const x = HostArray.from("int32", shape, () => t.random.integer(-20, 20));
    const out = t.output("int32", [...shape, 5]);
    t.device.compile(combining(groupSize)).launch({ x: t.array(x), out }, { groups: shape[0] });
    const expected = HostArray.from("int32", out.shape, (group, round, thread, column) => {
      const all = range(shape[2]).map((i) => x.at(group, round, i));
      if (column === 0) return all.reduce((sum, value) => sum + value);
      if (column === 1) return all.indexOf(Math.max(...all));
      return composed(all.slice(0, [thread, thread + 1, all.length][column - 2]));
    });
    await t.expect(out, expected);
  },
}));

/** Thread i copies the first `n - i` shared elements, so most have nothing to do. */
const ragged = kernel({
  name: "ragged",
  params: { out: { dtype: "int32", access: "readwrite" }, n: "int32" },
  groupSize: 32,
  // A check would add a step after the loop, where the threads meet again.
  checked: false,
  body(k, { out, n }) {
    const shared = k.shared("int32", 32);
    shared.set(k.thread, k.thread.add(1));
    k.barrier();
    k.loop(n.sub(k.thread), (i) => out.set(k.thread.mul(n).add(i), shared.get(i)));
  },
});

/** Hands each element on to the next thread, halved, until all are 0. */
const draining = (groupSize: number): KernelDefinition =>
  kernel({
    name: "draining",
    params: { x: { dtype: "int32", rank: 2, access: "readwrite" } },
    groupSize,
    body(k, { x }) {
      const [cells, rounds] = [k.shared("int32", groupSize), k.variable(0, "int32")];
      const own = k.variable(x.get([k.group, k.thread]));
      k.repeat((exit) => {
        k.when(k.groupAny(own.get()).not(), exit);
        cells.set(k.thread.add(1).rem(groupSize), own.get().shr(1));
        k.barrier();
        own.set(cells.get(k.thread));
        rounds.set(rounds.get().add(1));
      });
      x.set([k.group, k.thread], rounds.get());
    },
  });

const drainingCases = [64, 1, 35].map((groupSize): Case => ({
  name: `kernels: a loop with barriers ends when no thread has work (${groupSize})`,
  tier: groupSize === 64 ? "quick" : "full",
  async run(t) {
    const shape = [6, groupSize];
    const x = t.array(
      HostArray.from("int32", shape, (row, i) => (i === groupSize - 1 ? 2 ** row - 1 : 0)),
    );
    t.device.compile(draining(groupSize)).launch({ x }, { groups: shape[0] });
    await t.expect(
      x,
      HostArray.from("int32", shape, (row) => row),
    );
  },
}));

export const groupCases: Case[] = [
  ...combiningCases,
  ...drainingCases,
  {
    name: "kernels: threads may part ways for good after a barrier",
    async run(t) {
      const n = 5;
      const out = t.device.zeros(32 * n, { dtype: "int32" });
      t.device.compile(ragged).launch({ out, n }, { groups: 1 });
      const expected = HostArray.from("int32", [32, n], (thread, i) =>
        i < n - thread ? i + 1 : 0,
      );
      await t.expect(out.reshape([32, n]), expected);
    },
  },
];
