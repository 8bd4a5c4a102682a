import { ArgumentError, DisposedError } from "@gpuarray/core";
import { expect, test } from "vitest";
import { describeOn } from "../../../test/backends.js";

const FOUR = { dtype: "float32", shape: 4 };

describeOn("opencl", ({ openDevice, expose, handlesOf, wrap }) => {
  test("a buffer of another context is refused", async () => {
    using owner = await openDevice();
    using stranger = await openDevice();
    const { memory } = expose(owner.array([1, 2, 3, 4]));
    expect(() => wrap(stranger, memory, FOUR)).toThrow(/another context/);
  });

  test("a context and a buffer outlive the device that lent them", async () => {
    const owner = await openDevice();
    const { context, memory } = expose(owner.array([1, 2, 3, 4]));
    await owner.synchronize();
    using guest = await openDevice({ context });
    const x = wrap(guest, memory, FOUR);
    owner.dispose();
    expect(() => handlesOf(owner)).toThrow(DisposedError);
    // Closing takes a few turns of the event loop.
    await new Promise((resolve) => setTimeout(resolve, 100));
    expect([handlesOf(guest).context, await x.toArray()]).toEqual([context, [1, 2, 3, 4]]);
  });

  test.for([0n, 8n, -1n, 5, null])("%s is no context", async (context) => {
    await expect(openDevice({ context })).rejects.toThrow(ArgumentError);
  });
});
