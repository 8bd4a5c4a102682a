import { UnavailableError, type Device, type DeviceInfo } from "@gpuarray/core";
import * as cpu from "@gpuarray/cpu";
import * as wasm from "@gpuarray/wasm";
import * as webgpu from "@gpuarray/webgpu";
import { messageOf } from "../dom.js";

export const OPENERS = { webgpu: webgpu.openDevice, wasm: wasm.openDevice, cpu: cpu.openDevice };

export type Backend = keyof typeof OPENERS;

/** What the page computes on. */
export interface Engine {
  readonly backend: Backend;
  readonly info: DeviceInfo;
  /** Why those before it did not open, where they were wanted. */
  readonly obstacle?: string;
}

/** The library's own message is advice for programmers. */
export function describeUnavailable(backend: Backend, { cause }: UnavailableError): string {
  const reason = messageOf(cause).replace(/\.?$/, ".");
  if (backend === "wasm") return `WebAssembly did not start: ${reason}`;
  if (cause) return `WebGPU could not open its adapter: ${reason}`;
  if ("gpu" in navigator) return "This browser offers no WebGPU adapter.";
  return isSecureContext ? "This browser has no WebGPU." : "WebGPU needs HTTPS.";
}

/** A device of the wanted backend, or else of the next that opens. Unasked, software WebGPU gives way. */
export async function openAvailable(wanted?: Backend): Promise<[Device, Engine]> {
  const backend = wanted ?? "webgpu";
  try {
    const device = await OPENERS[backend]();
    if (wanted ?? device.info.kind === "gpu") return [device, { backend, info: device.info }];
    device.dispose();
    return await openAvailable("wasm");
  } catch (error) {
    if (!(error instanceof UnavailableError)) throw error;
    const [device, engine] = await openAvailable(backend === "webgpu" ? "wasm" : "cpu");
    const obstacle = `${describeUnavailable(backend, error)} ${engine.obstacle ?? ""}`.trim();
    return [device, { ...engine, obstacle }];
  }
}
