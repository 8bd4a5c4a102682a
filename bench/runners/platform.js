// What a browser library is to run on: "wasm", or a kind of WebGPU device. Import this before the library.
const [wanted] = process.argv.slice(2);

/** Makes Node look like a browser with WebGPU. Gives the high-performance adapter, which these libraries ask for. */
async function installDawn() {
  const { listDevices } = await import("@gpuarray/webgpu");
  const { create, globals } = await import("webgpu");
  Object.assign(globalThis, globals);
  Object.defineProperty(globalThis, "navigator", { value: { gpu: create([]), userAgent: "node" } });
  const [found] = await listDevices();
  if (found?.kind !== wanted) throw new Error(`WebGPU has no ${wanted} device.`);
  return found;
}

export const backend = wanted === "wasm" ? "wasm" : "webgpu";

export const device =
  backend === "wasm" ? { name: "WebAssembly", kind: "cpu" } : await installDawn();
