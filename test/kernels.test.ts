// The conformance suite lets a backend decline atomics of 64 bits. These ones must not.
import { kernel } from "@gpuarray/core";
import { expect, test } from "vitest";
import { describeOn } from "./backends.js";

const OFFERED = { cpu: ["float64"], opencl: ["float64", "int64"], cuda: ["float64", "int64"] };

for (const [backend, dtypes] of Object.entries(OFFERED)) {
  describeOn(backend, ({ openDevice }) => {
    test.for(dtypes)("adds %s atomically", async (dtype) => {
      const adding = kernel({
        name: "adding",
        params: { total: { dtype, rank: 0, access: "readwrite" } },
        body: (_, { total }) => total.atomicAdd([], 2 ** 32 + 1),
      });
      using device = await openDevice();
      const total = device.zeros([], { dtype });
      device.compile(adding).launch({ total }, { groups: 4, groupSize: 64 });
      expect(Number(await total.item())).toBe(256 * (2 ** 32 + 1));
    });
  });
}
