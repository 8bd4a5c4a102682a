import type { DeviceSummary } from "@gpuarray/core";
import { backendOf } from "../backends.js";
import { formatTable, printReport } from "../terminal.js";
import {
  eachAvailable,
  surveyCommand,
  type Missing,
  type SurveyOptions,
} from "./on-all-backends.js";

/** Lists every device, and how to get each backend that has none. */
async function devices({ backend: wanted, json }: SurveyOptions): Promise<void> {
  const found: (DeviceSummary & { readonly index: number })[] = [];
  const missing: Missing[] = [];
  for await (const [backend] of eachAvailable(wanted, missing)) {
    const listed = await backendOf(backend).listDevices();
    found.push(...listed.map(({ name, kind }, index) => ({ backend, index, kind, name })));
  }

  if (json) return printReport({ devices: found, missing });
  const rows = found.map(({ backend, index, kind, name }) => [backend, String(index), kind, name]);
  console.log(formatTable(["backend", "device", "kind", "name"], rows));
  for (const { backend, reason } of missing) console.log(`No ${backend}: ${reason}`);
}

export const devicesCommand = surveyCommand("devices")
  .description("list the devices, and how to get the missing backends")
  .action(devices);
