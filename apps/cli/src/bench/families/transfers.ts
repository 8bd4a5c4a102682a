// To and from ordinary host memory, which is not pinned.
import { bytesOf, describe, type Input } from "../inputs.js";
import { byElement } from "../probes.js";
import type { Workload } from "../workload.js";

export const download = (x: Input): Workload => ({
  name: `download ${describe(x)}`,
  operation: "download",
  inputs: [x],
  work: { bytes: bytesOf(x) },
  start: ([a]) => ({ step: () => a.data(), outputs: async () => [await a.data()] }),
  oracle: byElement(x.shape, 0, ([a], i) => a(i)),
});

export const upload = (x: Input): Workload => ({
  ...download(x),
  name: `upload ${describe(x)}`,
  operation: "upload",
  async start([a], { device, own }) {
    const data = await a.data();
    return { step: () => device.array(data).dispose(), outputs: () => [own(device.array(data))] };
  },
});
