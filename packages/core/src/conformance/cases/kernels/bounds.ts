import {
  ArgumentError,
  IndexError,
  kernel,
  ShapeError,
  type GpuArray,
  type KernelDefinition,
} from "../../../index.js";
import { underProfiles, type Case } from "../../case.js";
import { range } from "../../host-array.js";

/** Each kind of access takes its index from one element of `at`. */
const wandering = kernel({
  name: "wandering",
  params: {
    at: { dtype: "int64" },
    x: { dtype: "int32", rank: 2 },
    out: { dtype: "int32", access: "readwrite" },
  },
  groupSize: 1,
  body(k, { at, x, out }) {
    const [row, column, slot, target, counter] = range(5).map((i) => at.get(i));
    const tile = k.shared("int32", 4);
    tile.set(slot, x.get([row.astype("int32"), column]));
    out.set(target.astype("uint32"), tile.get(slot));
    out.atomicAdd(counter, 1);
  },
});

const FAULTS: readonly [number[], RegExp][] = [
  [[2, 0, 0, 0, 0], /^wandering: index 2 is outside axis 0 of x, whose length is 2\. .* 0 to 1\.$/],
  [[0, 3, 0, 0, 0], /index 3 is outside axis 1 of x, whose length is 3/],
  [[-1, 0, 0, 0, 0], /index -1 is outside axis 0 of x/],
  [[0, 2 ** 32, 0, 0, 0], /index 4294967296 is outside axis 1 of x/],
  [[0, 0, 4, 0, 0], /index 4 is outside axis 0 of the shared \[4\] array/],
  [[0, 0, 0, 2 ** 32 - 1, 0], /index 4294967295 is outside axis 0 of out/],
  [[0, 0, 0, 0, 64], /index 64 is outside axis 0 of out/],
  [[0, 5, 6, 70, 80], /index 5 is outside axis 1 of x/],
];

const strayCases = underProfiles(["default"], {
  name: "kernels: an access out of range is a late error that names its array",
  async run(t) {
    const { device } = t;
    const compiled = device.compile(wandering);
    const x = device.arange(6, { dtype: "int32" }).reshape([2, 3]);
    const launch = (indices: number[], source = x): GpuArray<"int32"> => {
      const at = device.array(indices.map(BigInt), { dtype: "int64" });
      const out = device.zeros(64, { dtype: "int32" });
      compiled.launch({ at, x: source, out }, { groups: 1 });
      return out;
    };
    for (const [indices, pattern] of FAULTS) {
      const [bad, good] = [launch(indices), launch([1, 2, 3, 63, 63])];
      await t.rejects(IndexError, pattern, bad.add(1).data());
      await t.holds(good, [...range(63).fill(0), 6]);
      await t.rejects(IndexError, pattern, device.synchronize());
    }
    await t.rejects(IndexError, /No index fits/, launch([0, 0, 0, 0, 0], x.slice("0:0")).data());
    await t.rejects(IndexError, /No index fits/, device.synchronize());
    await t.holds(x.reshape(6), range(6), "an input");
  },
});

const judging = (checked: boolean): KernelDefinition =>
  kernel({
    name: "judging",
    params: { x: { dtype: "int32", access: "readwrite" } },
    groupSize: 1,
    checked,
    body(k, { x }) {
      const own = x.get(0);
      k.when(own.lt(0), () => k.fail((detail) => new ArgumentError(`${detail} is negative`), own));
      k.when(own.gt(9), () => k.fail(() => new ShapeError("too long")));
      x.set(0, own.add(1));
    },
  });

export const boundsCases: Case[] = [
  ...strayCases,
  {
    name: "kernels: a kernel's own error reaches what it wrote",
    async run(t) {
      const { device } = t;
      const compiled = device.compile(judging(true));
      const [negative, good, long] = [-7, 3, 10].map((n) => device.array([n], { dtype: "int32" }));
      for (const x of [negative, good, long]) compiled.launch({ x }, { groups: 1 });
      await t.rejects(ArgumentError, /^-7 is negative$/, negative.add(1).data());
      await t.rejects(ShapeError, /^too long$/, long.data());
      await t.holds(good, [4]);
      await t.rejects(ArgumentError, /negative/, device.synchronize());
      await t.rejects(ShapeError, /long/, device.synchronize());
      t.throws(ArgumentError, /checked: false cannot fail/, () => device.compile(judging(false)));
    },
  },
];
