import { ArgumentError, DeviceError, ShapeError, UnsupportedError } from "@gpuarray/core";
import { openDevice as openCpu } from "@gpuarray/cpu";
import { expect, test, vi } from "vitest";
import { describeOn } from "../../../test/backends.js";
import { requestGpuDevice } from "../../../test/gpu-devices.js";
import { BUFFER } from "./flags.js";

const RENDER_ATTACHMENT_AND_COPY_SRC = 0x11;
const FOUR_FLOATS = { dtype: "float32", shape: [4] };

const SHADER = `
  @group(0) @binding(0) var<storage> colour: vec4f;
  @vertex fn place(@location(0) corner: vec2f) -> @builtin(position) vec4f { return vec4f(corner, 0, 1); }
  @fragment fn paint() -> @location(0) vec4f { return colour; }`;

/** Draws to two pixels side by side, which it copies to `pixels`. All five are exposed arrays. */
function draw(gpuDevice, { corners, indices, counts, colour, pixels }) {
  const format = "rgba8unorm";
  const module = gpuDevice.createShaderModule({ code: SHADER });
  const attributes = [{ shaderLocation: 0, offset: 0, format: "float32x2" }];
  const pipeline = gpuDevice.createRenderPipeline({
    layout: "auto",
    vertex: { module, buffers: [{ arrayStride: 8, attributes }] },
    fragment: { module, targets: [{ format }] },
  });
  const size = [2, 1];
  const texture = gpuDevice.createTexture({ size, format, usage: RENDER_ATTACHMENT_AND_COPY_SRC });
  const encoder = gpuDevice.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }],
  });
  const layout = pipeline.getBindGroupLayout(0);
  const entries = [{ binding: 0, resource: colour }];
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, gpuDevice.createBindGroup({ layout, entries }));
  pass.setVertexBuffer(0, corners.buffer, corners.offset, corners.size);
  pass.setIndexBuffer(indices.buffer, "uint32", indices.offset, indices.size);
  pass.drawIndexedIndirect(counts.buffer, counts.offset);
  pass.end();
  encoder.copyTextureToBuffer({ texture }, pixels, size);
  gpuDevice.queue.submit([encoder.finish()]);
}

function storage(gpuDevice, usage = BUFFER.COPY_SRC | BUFFER.COPY_DST, size = 16) {
  return gpuDevice.createBuffer({ size, usage: BUFFER.STORAGE | usage });
}

describeOn("webgpu", ({ openDevice, expose, gpuDeviceOf, wrap }) => {
  test("a renderer draws straight from arrays whose work is still queued", async () => {
    using device = await openDevice();
    const pixels = device.empty([2, 4], { dtype: "uint8" });
    // Moved left by 1, the triangle after the first row covers the left pixel alone.
    const corners = device.array([9, 9, 1, -3, 1, 3, -2, 0], { shape: [4, 2] });
    const moved = corners.add(device.array([-1, 0])).slice("1:");
    const colour = device.array([0.5, -0.5, -0.3, 0.5]).add(0.5);
    draw(gpuDeviceOf(device), {
      corners: expose(moved),
      colour: expose(colour),
      indices: expose(device.array(Uint32Array.of(0, 1, 2))),
      counts: expose(device.array(Uint32Array.of(3, 1, 0, 0, 0))),
      pixels: expose(pixels),
    });
    expect(expose(moved)).toMatchObject({ offset: 8, size: 24 });
    expect([...(await pixels.data())]).toEqual([255, 0, 51, 255, 0, 0, 0, 0]);
  });

  test("work on a wrapped buffer keeps its order with the caller's own", async () => {
    using device = await openDevice();
    const gpuDevice = gpuDeviceOf(device);
    const buffer = storage(gpuDevice);
    const x = wrap(device, buffer, FOUR_FLOATS);
    gpuDevice.queue.writeBuffer(buffer, 0, Float32Array.of(1, 2, 3, 4));
    const before = x.add(10);
    gpuDevice.queue.writeBuffer(buffer, 0, Float32Array.of(5));
    x.add(1, { out: x }).dispose();
    expect(await before.toArray()).toEqual([11, 12, 13, 14]);
    expect(await wrap(device, buffer, FOUR_FLOATS).toArray()).toEqual([6, 3, 4, 5]);
  });

  test("a wrapped buffer that was destroyed is an error, and never stale data", async () => {
    using device = await openDevice();
    const buffer = storage(gpuDeviceOf(device));
    const x = wrap(device, buffer, FOUR_FLOATS);
    buffer.destroy();
    await expect(x.add(1).data()).rejects.toThrow(DeviceError);
  });

  test("a caller's device keeps its own errors, outlives ours, and is left no buffer", async () => {
    const gpuDevice = await requestGpuDevice();
    const created = vi.spyOn(gpuDevice, "createBuffer");
    const destroyed = vi.spyOn(Object.getPrototypeOf(storage(gpuDevice)), "destroy");
    created.mockClear();
    const device = await openDevice({ gpuDevice });
    gpuDevice.pushErrorScope("validation");
    const x = device.array([1, 2]).add(1);
    gpuDevice.createShaderModule({ code: "the caller's mistake" });
    const read = x.toArray();
    device.dispose();
    expect(await read).toEqual([2, 3]);
    expect((await gpuDevice.popErrorScope()).message).toContain("the caller's mistake");

    const left = created.mock.results.filter(
      ({ value }) => !destroyed.mock.contexts.includes(value),
    );
    expect([created.mock.calls.length > 0, left.length]).toEqual([true, 0]);
    destroyed.mockRestore();
    using again = await openDevice({ gpuDevice });
    expect(await again.array([7]).item()).toBe(7);
  });

  test("what cannot be shared is refused at the call", async () => {
    using device = await openDevice();
    using cpu = await openCpu();
    const gpuDevice = gpuDeviceOf(device);
    const x = device.empty([2, 2]);
    const refusal = (buffer) => () => wrap(device, buffer, FOUR_FLOATS);
    const mapped = { size: 16, usage: BUFFER.STORAGE, mappedAtCreation: true };
    expect(refusal({})).toThrow("expected a GPUBuffer");
    expect(refusal(gpuDevice.createBuffer({ size: 16, usage: BUFFER.VERTEX }))).toThrow("STORAGE");
    expect(refusal(gpuDevice.createBuffer(mapped))).toThrow("unmap");
    expect(refusal(expose(x).buffer)).toThrow("allocated that memory itself");
    await expect(refusal(storage(gpuDevice, 0))().data()).rejects.toThrow(UnsupportedError);
    expect(() => expose(x.T)).toThrow(ShapeError);
    expect(() => expose(cpu.array([1]))).toThrow(ArgumentError);
    await expect(openDevice({ gpuDevice: {} })).rejects.toThrow(ArgumentError);
    await expect(openDevice({ gpuDevice, device: 0 })).rejects.toThrow(ArgumentError);
    await device.synchronize();
  });
});
