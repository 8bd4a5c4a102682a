// Makes Node look like a browser with WebGPU. Import it before a library that looks for one.
import { listDevices } from "@gpuarray/webgpu";
import { create, globals } from "webgpu";

Object.assign(globalThis, globals);
Object.defineProperty(globalThis, "navigator", { value: { gpu: create([]), userAgent: "node" } });

/** The high-performance adapter, which is the one that these libraries ask for. */
export const [device] = await listDevices();
if (device?.kind !== process.argv[2]) throw new Error(`WebGPU has no ${process.argv[2]} device.`);
