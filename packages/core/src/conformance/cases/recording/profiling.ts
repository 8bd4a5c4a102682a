import { ArgumentError, UnsupportedError, type Timings } from "../../../index.js";
import type { Case } from "../../case.js";

const countsOf = ({ kernels }: Timings<unknown>): string[] =>
  kernels.map(({ operation, kernel, launches }) => `${operation} ${kernel} ${launches}`).sort();

export const profilingCases: Case[] = [
  {
    name: "profile: each launch is timed under its operation's name, replays included",
    async run(t) {
      const { device } = t;
      using x = device.array([1, 2, 3]);
      using step = device.record(() => x.add(2, { out: x }).mul(2, { out: x }));
      const idle = await device.profile(() => 7).catch((error: unknown) => error);
      // That is how a device declares that it has no clock.
      if (idle instanceof UnsupportedError)
        return t.assert(/^profile: /.test(idle.message), idle.message);
      t.equal(idle, { result: 7, kernels: [], launches: 0, milliseconds: 0 });

      const pending = device.profile(() => {
        step.replay();
        step.replay();
        return x.add(2);
      });
      x.mul(2).dispose();
      const timings = await pending;
      using result = timings.result;
      await t.holds(result, [38, 46, 54]);
      t.equal(countsOf(timings), ["add map 3", "multiply map 2"]);
      t.equal(timings.launches, 5, "launches");
      const [first, second] = timings.kernels.map(({ milliseconds }) => milliseconds);
      t.assert(first < Infinity && first >= second && second >= 0, `times ${first} and ${second}`);
      t.assert(Math.abs(first + second - timings.milliseconds) < 1e-9, "the total is not the sum");

      const fail = (): never => {
        step.replay();
        throw new RangeError("stop");
      };
      await t.rejects(RangeError, /stop/, device.profile(fail));
      const waiting = await device.profile(async () => {
        await t.rejects(ArgumentError, /already/, device.profile(fail));
        await x.data();
        step.replay();
      });
      t.equal(countsOf(waiting), ["add map 1", "multiply map 1"]);
    },
  },
];
