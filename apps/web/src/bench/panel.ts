import type { SuiteName } from "@gpuarray/cli/bench";
import type { DeviceInfo } from "@gpuarray/core";
import { find } from "../dom.js";
import { setUpRunForm } from "../run-form.js";
import type { Backend } from "../workers/backends.js";
import { connect } from "../workers/remote.js";
import { Chart } from "./chart.js";
import BenchWorker from "./worker.js?worker";
import type { BenchService } from "./worker.js";

/** Modest sizes, as the GPU may be a phone's. */
const DEFAULT_SHRINK = { gpu: 4, cpu: 32 };

export function setUpBench(section: HTMLElement, backend: Backend, { kind }: DeviceInfo): void {
  const charts = find(section, ".charts", HTMLElement);
  const shrink = find(section, "[name=shrink]", HTMLSelectElement);
  shrink.value = String(DEFAULT_SHRINK[kind]);

  setUpRunForm(section, async ({ filter, signal, each }) => {
    const memory = new Chart("Bound by memory", "GB/s");
    const arithmetic = new Chart("Bound by arithmetic", "GFLOP/s");
    charts.replaceChildren(memory.table, arithmetic.table);
    const suite = find(section, "[name=suite]", HTMLSelectElement).value as SuiteName;
    const options = { backend, suite, filter, shrink: Number(shrink.value) };
    const bench = await connect<BenchService>(new BenchWorker(), options, { signal });

    const counts = { measured: 0, failed: 0, unsupported: 0 };
    await each(await bench.list(), async (_, index) => {
      const row = await bench.run(index);
      ("bytes" in row.work ? memory : arithmetic).add(row);
      if (!row.error) counts.measured++;
      else counts[row.unsupported ? "unsupported" : "failed"]++;
      return `${counts.measured} measured, ${counts.failed} failed, ${counts.unsupported} unsupported`;
    });
  });
}
