// Our own backends, measured as `gpuarray bench` measures them.
import { DeviceError } from "@gpuarray/core";
import { BACKENDS, openerFor } from "../../apps/cli/src/backends.ts";
import { selectWorkloads } from "../../apps/cli/src/bench/catalogue.ts";
import { rehearse, time, timeCold, weigh } from "../../apps/cli/src/bench/measure.ts";
import { bypassCachesFor, versionsOf } from "../../apps/cli/src/commands/bench-setup.ts";
import { serve } from "./serve.js";

const [backend, on, suite, shrink, flag] = process.argv.slice(2);

const workloads = selectWorkloads({ suite, shrink: Number(shrink) });
bypassCachesFor(workloads);
const index = (await BACKENDS[backend].listDevices()).findIndex(({ kind }) => kind === on);
if (index < 0) throw new Error(`${backend} has no ${on} device.`);
const opener = openerFor({
  backend,
  device: index,
  cublas: flag !== "no-cublas",
  softwareFloat64: flag === "software-float64",
});
const open = () => opener(flag === "one-thread" ? { threads: 1 } : {});
const device = await open();

async function answer({ name, probes, batchMilliseconds }) {
  const workload = workloads.find((candidate) => candidate.name === name);
  if (workload.isCold) return batchMilliseconds ? timeCold(open, workload, probes) : {};
  if (batchMilliseconds) return time(device, workload, probes, batchMilliseconds);
  await rehearse(device, workload, probes);
  return { extraBytes: workload.weighed ? await weigh(open, workload) : undefined };
}

await serve(
  { device: { name: device.info.name, kind: on }, versions: versionsOf(device) },
  answer,
  (error) => error instanceof DeviceError,
);
