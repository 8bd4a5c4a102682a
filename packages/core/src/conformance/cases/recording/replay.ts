import { ArgumentError, blas, IndexError, repeat, take } from "../../../index.js";
import type { Case } from "../../case.js";
import { range } from "../../host-array.js";

export const replayCases: Case[] = [
  {
    name: "record: replays keep their order among uploads, reads and other launches",
    async run(t) {
      const { device } = t;
      using x = device.array([1, 2, 3]);
      using step = device.record(() => x.assign(x.mul(2).add(1)).sum());
      const reads = [step.result.item()];
      for (const change of [() => x, () => x.assign(Float32Array.of(0, 0, 1)), () => x.assign(5)]) {
        change();
        step.replay();
        reads.push(step.result.item());
      }
      t.equal(await Promise.all(reads), [15, 33, 5, 33]);
    },
  },
  {
    name: "record: each launch keeps its own scalars and offsets, through many replays",
    async run(t) {
      const { device } = t;
      using x = device.zeros([8, 16]);
      using gain = device.array(1);
      const before = device.stats().launches;
      using step = device.record(() => {
        for (const i of range(8)) x.slice(i).add(gain.mul(i + 2), { out: x.slice(i) });
      });
      const { launches } = device.stats();
      // The same plan, with another scalar.
      gain.mul(99).dispose();
      gain.assign(Float32Array.of(2));
      const start = device.stats();
      for (let i = 0; i < 300; i++) step.replay();
      t.equal(device.stats().launches - start.launches, 300 * (launches - before), "launches");
      t.equal(device.stats().compiles, start.compiles, "compiles");
      t.equal(
        [...(await x.data())],
        range(8).flatMap((i) => range(16).map(() => 601 * (i + 2))),
      );
    },
  },
  {
    name: "record: matrix products replay, a vendor library's included",
    async run(t) {
      const { device } = t;
      const n = 96;
      using a = device.ones([n, n]);
      using c = device.zeros([n, n]);
      using step = device.record(() => {
        blas.gemm(a, a, { alpha: 2, beta: 1, out: c });
        blas.gemm(a, a.add(1), { alpha: 3, beta: 1, out: c });
      });
      a.assign(2);
      step.replay();
      step.replay();
      t.equal([...new Set(await c.data())], [n * (8 + 2 * 26)]);
    },
  },
  {
    name: "record: a random generator advances",
    async run(t) {
      using plain = t.device.random({ seed: 7 });
      using recorded = t.device.random({ seed: 7 });
      using draw = t.device.record(() => recorded.uniform(5));
      for (const i of range(3)) {
        if (i > 0) draw.replay();
        using expected = plain.uniform(5);
        await t.holds(draw.result, await expected.toArray(), `draw ${i}`);
      }
    },
  },
  {
    name: "record: the library's own tables survive replays",
    tier: "full",
    async run(t) {
      const { device } = t;
      using x = device.array([1, 2]);
      using y = device.zeros(2);
      using step = device.record(() => {
        // Temporaries of a table's size, before and after it.
        x.add(7).dispose();
        const rows = [x.slice(":1"), x.slice("1:")];
        blas.axpyBatch(rows, { out: [y.slice("1:"), y.slice(":1")] });
        const repeated = repeat(x, [1, 3]);
        x.add(9).dispose();
        return repeated;
      });
      x.assign(Float32Array.of(10, 20));
      step.replay();
      step.replay();
      await t.holds(step.result, [10, 20, 20, 20]);
      await t.holds(y, [42, 21]);
    },
  },
  {
    name: "record: reads and uploads inside throw, and leave the device as it was",
    async run(t) {
      const device = await t.open();
      const x = device.array([1]);
      const attempts: Record<string, () => unknown> = {
        data: () => x.data(),
        item: () => x.item(),
        toArray: () => x.toArray(),
        to: () => x.to(t.device),
        array: () => device.array([1]),
        assign: () => x.assign(Float32Array.of(2)),
        random: () => device.random(),
      };
      for (const [name, attempt] of Object.entries(attempts)) {
        t.throws(ArgumentError, new RegExp(`^${name}: a replay cannot repeat`), () =>
          device.record(() => [device.empty(1), attempt()]),
        );
      }
      const waiting = (() => Promise.resolve(device.empty(1))) as () => unknown;
      t.throws(ArgumentError, /^record: .* synchronous/, () => device.record(waiting));
      t.equal(device.memory().live, 256, "live bytes");
      await t.holds(x, [1]);
    },
  },
  {
    name: "record: late errors follow the data through each replay",
    async run(t) {
      const { device } = t;
      using x = device.array([10, 20, 30]);
      using at = device.array(Int32Array.of(0, 1));
      using step = device.record(() => ({ taken: take(x.add(1), at).add(1), apart: x.add(2) }));
      const { taken, apart } = step.result;
      using next = device.record(() => taken.add(1).add(1));
      const attempt = (index: number): Promise<unknown> => {
        at.assign(Int32Array.of(index, 2));
        step.replay();
        next.replay();
        return next.result.toArray();
      };
      await t.rejects(IndexError, /index 5 /, attempt(5));
      await t.rejects(IndexError, /index 5 /, taken.data());
      await t.holds(apart, [12, 22, 32]);
      const [bad, good] = [t.rejects(IndexError, /index 7 /, attempt(7)), attempt(1)];
      t.equal((await Promise.all([bad, good]))[1], [24, 34]);
      for (const index of [5, 7]) {
        await t.rejects(IndexError, new RegExp(`index ${index} `), device.synchronize());
      }
      await device.synchronize();
    },
  },
];
