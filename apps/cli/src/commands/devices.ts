import { Command } from "commander";
import { BACKEND_NAMES, BACKENDS, tryToOpen } from "../backends.js";
import { exitingWith } from "../options.js";
import { formatTable } from "../terminal.js";

/** Lists every device, and how to get each backend that has none. */
async function devices(): Promise<boolean> {
  const rows: string[][] = [];
  const missing: string[] = [];
  for (const backend of BACKEND_NAMES) {
    const found = await BACKENDS[backend].listDevices();
    rows.push(...found.map(({ name, kind }, index) => [backend, String(index), kind, name]));
    const opened = await tryToOpen(backend);
    if (opened instanceof Error) missing.push(`\nNo ${backend}: ${opened.message}`);
    else opened.dispose();
  }
  console.log(formatTable(["backend", "device", "kind", "name"], rows) + missing.join(""));
  return true;
}

export const devicesCommand = new Command("devices")
  .description("list the devices, and how to get the missing backends")
  .action(exitingWith(devices));
