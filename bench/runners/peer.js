// What the JavaScript peers share. They are offered only contiguous float32 inputs.
import { cycleOf, PERIOD, sizeOf } from "../../apps/cli/src/bench/inputs.ts";
import { verify } from "../../apps/cli/src/bench/probes.ts";
import { timeSteps } from "../../apps/cli/src/bench/timing.ts";
import { serve } from "./serve.js";

function dataOf(input, position) {
  const data = new Float32Array(sizeOf(input.shape));
  const cycle = cycleOf(input, position);
  for (let at = 0; at < data.length; at += PERIOD) {
    data.set(cycle.subarray(0, data.length - at), at);
  }
  return data;
}

/**
 * Serves a library that has `operations` on the arrays that `upload` makes. `read` gives a result's
 * elements and `finish` has it computed, and both then free it.
 */
export function servePeer({ about, operations, upload, read, finish, drain, free }) {
  return serve(about, async ({ operation, options, inputs, probes, batchMilliseconds }) => {
    const arrays = inputs.map((input, position) => upload(dataOf(input, position), input.shape));
    const call = () => operations[operation](...arrays, options);
    try {
      const result = call();
      const { shape } = result;
      const data = await read(result);
      for (const probe of probes) {
        verify(probe, data[probe.index.reduce((at, i, axis) => at * shape[axis] + i, 0)]);
      }
      if (!batchMilliseconds) return {};
      return { microseconds: await timeSteps(() => void finish(call()), drain, batchMilliseconds) };
    } finally {
      arrays.forEach(free);
    }
  });
}
