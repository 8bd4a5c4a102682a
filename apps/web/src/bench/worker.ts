import "../workers/dispose-symbol.js";
import {
  DEFAULT_BATCH_MILLISECONDS,
  rateOf,
  runWorkload,
  selectWorkloads,
} from "@gpuarray/cli/bench";
import type { Row, Selection } from "@gpuarray/cli/bench";
import { OPENERS, type Backend } from "../workers/backends.js";
import { serve } from "../workers/remote.js";

export interface Measurement extends Row {
  /** In GB/s or GFLOP/s, by the kind of `work`. */
  readonly rate: number;
}

export type BenchService = (options: Selection & { backend: Backend }) => Promise<{
  list: () => readonly string[];
  run: (index: number) => Promise<Measurement>;
}>;

const service: BenchService = async ({ backend, ...selection }) => {
  const workloads = selectWorkloads(selection);
  const open = OPENERS[backend];
  const device = await open();
  return {
    list: () => workloads.map(({ name }) => name),
    async run(index) {
      const row = await runWorkload(device, open, workloads[index], DEFAULT_BATCH_MILLISECONDS);
      return { ...row, rate: rateOf(row) / 1000 };
    },
  };
};

serve(service);
