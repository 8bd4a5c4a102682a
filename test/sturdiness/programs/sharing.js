// Memory that one device lends to another, whichever way the backend names it.

/** A second device that can use the first one's memory. */
export function openBeside(backend, device) {
  const options = {
    webgpu: () => ({ gpuDevice: backend.gpuDeviceOf(device) }),
    opencl: () => ({ context: backend.handlesOf(device).context }),
  };
  return backend.openDevice(options[device.info.backend]?.());
}

/** Zeros on a second device, for `device` to wrap. */
export async function lentArray(backend, device) {
  const owner = await openBeside(backend, device);
  const array = owner.array(new Float32Array(64));
  await owner.synchronize();
  return array;
}

/** What `wrap` takes, on the backends that have it. */
export function handleOf(backend, array) {
  const { pointer, memory, buffer } = backend.expose?.(array) ?? {};
  return pointer ?? memory ?? buffer;
}
