/** Node crashes if Dawn is collected while a device is in use. */
let dawn;

/** A GPUDevice such as a caller would bring: default limits, and only the features named. */
export async function requestGpuDevice(...requiredFeatures) {
  dawn ??= (await import("webgpu")).create([]);
  return (await dawn.requestAdapter()).requestDevice({ requiredFeatures });
}

/** Has WebGPU itself refuse buffers of `size` bytes and more, until the function returned is called. */
export function exhaust(gpuDevice, size) {
  const create = gpuDevice.createBuffer.bind(gpuDevice);
  gpuDevice.createBuffer = (descriptor) =>
    create(descriptor.size < size ? descriptor : { ...descriptor, size: 2 ** 50 });
  return () => delete gpuDevice.createBuffer;
}
