// The worker's side: a process that runs each case whose name its parent sends.
import { on } from "node:events";
import { GpuArrayError, type DeviceInfo, type OpenDevice } from "@gpuarray/core";
import { ConformanceSuite, type CaseResult } from "@gpuarray/core/conformance";
import { openDevice as reference } from "@gpuarray/cpu";
import { cases } from "./cases.js";

/** A worker's first message: the device that it opened, or why it could not. */
export type Greeting = { readonly device: DeviceInfo } | { readonly refusal: string };

export type Request = { readonly run: string } | "close";

const send = (message: Greeting | CaseResult): void => void process.send?.(message);

async function greet(open: OpenDevice): Promise<Greeting> {
  try {
    using device = await open();
    return { device: device.info };
  } catch (error) {
    if (error instanceof GpuArrayError) return { refusal: error.message };
    throw error;
  }
}

export async function serve(open: OpenDevice, seed: number): Promise<void> {
  const suite = new ConformanceSuite(open, { seed, cases, reference });
  const requests = on(process, "message") as AsyncIterable<[Request]>;
  try {
    send(await greet(open));
    for await (const [request] of requests) {
      if (request === "close") break;
      send(await suite.run(request.run));
    }
    suite.close();
  } finally {
    // The parent's channel, or a backend's threads, may keep the event loop alive.
    setTimeout(() => process.exit(), 1000).unref();
  }
}
