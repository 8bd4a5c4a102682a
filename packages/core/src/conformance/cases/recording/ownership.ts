import { DisposedError, type GpuArray } from "../../../index.js";
import type { Case } from "../../case.js";
import { range } from "../../host-array.js";

export const ownershipCases: Case[] = [
  {
    name: "record: temporaries share memory with each other, and with nothing else",
    async run(t) {
      const device = await t.open();
      const x = device.array([0, 1]);
      const escaped: GpuArray[] = [];
      const steps = device.scope(() =>
        device.record(() => {
          for (let i = 0; i < 100; i++) device.scope(() => x.assign(x.add(2).add(-1)));
          escaped.push(device.scope(() => x.add(2).keep()));
        }),
      );
      t.equal(device.memory(), { live: 3 * 256, pooled: 0, peak: 3 * 256 });
      const bystanders = range(3).map((i) => device.array([i, i]));
      steps.replay();
      await t.holds(escaped[0], [202, 203]);
      for (const [i, array] of bystanders.entries()) await t.holds(array, [i, i], "a bystander");

      escaped[0].dispose();
      const late = device.array([7, 7]);
      steps.replay();
      steps.dispose();
      steps.dispose();
      t.equal(device.memory().live, 5 * 256, "live bytes at the end");
      await t.holds(late, [7, 7], "an array made after a result was disposed");
      await t.holds(x, [300, 301], "a replay that was in flight");
      t.throws(DisposedError, /the recording was disposed/, () => steps.replay());
    },
  },
  {
    name: "record: replay throws once an input is disposed, but not for a view of it",
    async run(t) {
      const device = await t.open();
      const x = device.array([1, 2]);
      const step = device.record(() => {
        using view = x.slice(":");
        return view.add(2);
      });
      step.replay();
      x.dispose();
      t.throws(DisposedError, /an input, the float32 array of shape \[2\]/, () => step.replay());
      await t.holds(step.result, [3, 4]);
      step.dispose();
      await t.rejects(DisposedError, /was disposed/, step.result.data());

      const last = device.record(() => device.empty(2).add(2));
      last.replay();
      device.dispose();
      t.throws(DisposedError, /the device was disposed/, () => last.replay());
      last.dispose();
    },
  },
  {
    name: "record: recordings nest, and replay inside each other",
    async run(t) {
      const device = await t.open();
      const x = device.array([0, 1]);
      const earlier = device.record(() => x.assign(x.add(100)));
      const outer = device.record(() => {
        const y = x.add(2);
        const kept = device.record(() => y.assign(y.add(2)));
        using brief = device.record(() => y.assign(y.add(10)));
        for (const inner of [kept, brief, earlier]) inner.replay();
        return { y, kept };
      });
      await t.holds(outer.result.y, [126, 127]);
      outer.replay();
      outer.result.kept.replay();
      await t.holds(outer.result.y, [228, 229]);
      await t.holds(x, [300, 301]);

      earlier.dispose();
      t.throws(DisposedError, /a recording that this one replays/, () => outer.replay());
      outer.dispose();
      t.throws(DisposedError, /the recording was disposed/, () => outer.result.kept.replay());
      t.equal(device.memory().live, 256, "live bytes at the end");
    },
  },
];
