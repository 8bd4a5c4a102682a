import { createCommunicatorId, openCommunicator, take } from "@gpuarray/core";
import { ArgumentError, DisposedError, IndexError, UnsupportedError } from "@gpuarray/core";
import { openDevice } from "@gpuarray/cpu";
import { expect, test } from "vitest";
import { CHECKS } from "./checks.js";
import { fakeGroup } from "./fake.js";

test.for(Object.keys(CHECKS))("%s", async (name) => {
  await Promise.all((await fakeGroup(3)).map(CHECKS[name]));
});

test("float16 adds up in float32", async () => {
  const totals = (await fakeGroup(3)).map((group) =>
    group.allReduce(group.device.array(group.rank ? 1 : 2048, { dtype: "float16" })).item(),
  );
  expect(await Promise.all(totals)).toEqual([2050, 2050, 2050]);
});

test("contiguous arrays are not copied", async () => {
  const [group] = await fakeGroup(1);
  const x = group.device.array([1, 2, 3]).slice("1:");
  expect(await group.allGather(group.allReduce(x, { out: x })).toArray()).toEqual([[2, 3]]);
  expect(group.device.stats().launches).toBe(0);
});

test.for([
  ["shapes", ({ device, rank }) => [device.ones(rank ? [2, 3] : [3, 2])]],
  ["emptiness", ({ device, rank }) => [device.ones([rank])]],
  ["dtypes", ({ device, rank }) => [device.ones([2], { dtype: rank ? "int16" : "int32" })]],
  ["ops", ({ device, rank }) => [device.ones([2]), { op: rank ? "min" : "max" }]],
])(
  "when %s differ, the failure follows the result and spares the rest",
  async ([, argumentsOf]) => {
    const check = async (group) => {
      const result = group.allReduce(...argumentsOf(group));
      await expect(result.data()).rejects.toThrow("The calls differ");
      if (result.size > 0) await expect(result.add(1).data()).rejects.toThrow("The calls differ");
      expect(await group.device.array(1).add(1).item()).toBe(2);
      await expect(group.device.synchronize()).rejects.toThrow("The calls differ");
      await group.device.synchronize();
    };
    await Promise.all((await fakeGroup(2)).map(check));
  },
);

test("a rank that had a call refused is not paired with the wrong one", async () => {
  const [first, second] = await fakeGroup(2);
  expect(() => second.allReduce("oops")).toThrow(ArgumentError);
  const reads = [first, second].map((group) => group.allReduce(group.device.ones([2])).data());
  await Promise.all(reads.map((read) => expect(read).rejects.toThrow("The calls differ")));
});

test("a late error passes through a collective, unless that overwrites it", async () => {
  const groups = await fakeGroup(2);
  const bad = groups.map(({ device }) =>
    take(device.ones([2]), device.array([5], { dtype: "int32" })),
  );
  const [atRoot, elsewhere] = groups.map((group, i) => group.broadcast(bad[i], { out: bad[i] }));
  await expect(atRoot.data()).rejects.toThrow(IndexError);
  await expect(elsewhere.data()).resolves.toHaveLength(1);
  const totals = groups.map((group, i) => group.allReduce(bad[i]));
  await expect(totals[0].data()).rejects.toThrow(IndexError);
});

test("bad calls throw at once, and say what to do", async () => {
  const [group, other] = await fakeGroup(2);
  const { device } = group;
  const x = device.ones([3]);
  const calls = [
    [() => group.allReduce(x, { op: "mean" }), /op must be "sum" or/],
    [() => group.allGather(x, { op: "sum" }), /no option "op"/],
    [() => group.broadcast(x, { root: 2 }), /root must be below the size, 2/],
    [() => group.reduceScatter(x), /Reshape it to \[2, ...\]/],
    [() => group.allGather(x, { out: x }), /the result has \[2, 3\]/],
    [() => group.reduce(x, { root: 1, out: x.astype("int32") }), /int32/],
    [() => group.allReduce(x, { out: x.slice(0).broadcastTo([3]) }), /read-only/],
    [() => group.allReduce(x.astype("bool")), /astype\("int32"\)/],
    [() => group.allReduce(x.astype("complex64"), { op: "prod" }), /prod\(communicator.allGather/],
    [() => other.allReduce(x), /not on the communicator's device/],
    [() => device.record(() => group.allReduce(x)), /allReduce.*record/],
  ];
  for (const [call, message] of calls) expect(call).toThrow(message);
  for (const wrong of [{ id: 1 }, { rank: 2 }, { size: 0 }, { timeout: 0 }, { ranks: 2 }]) {
    const options = { id: "fake", rank: 0, size: 2, ...wrong };
    await expect(openCommunicator(device, options)).rejects.toThrow(Object.keys(wrong)[0]);
  }
  group.dispose();
  expect(() => group.allReduce(x)).toThrow(DisposedError);
});

test("a backend without collectives says so", async () => {
  using device = await openDevice();
  expect(() => createCommunicatorId(device)).toThrow(UnsupportedError);
  const joining = openCommunicator(device, { id: "", rank: 0, size: 1 });
  await expect(joining).rejects.toThrow(UnsupportedError);
});
