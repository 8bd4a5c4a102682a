// Core's side of interop, on the one backend whose buffers a test can look into.
import { ArgumentError, DisposedError, DTypeError, ShapeError } from "@gpuarray/core";
import { backendOf, bufferOf, wrapBuffer } from "@gpuarray/core/backend";
import { openDevice } from "@gpuarray/cpu";
import ndarray from "ndarray";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { describeOn } from "./backends.js";

let device;
beforeEach(async () => {
  device = await openDevice();
  return () => device.dispose();
});

const counting = (length) => Float32Array.from({ length }, (_, i) => i);

const foreign = ({ buffer, byteOffset, byteLength }) => ({
  buffer,
  byteOffset,
  byteLength,
  capacity: buffer.byteLength,
  identity: buffer,
  release: vi.fn(),
});

const wrap = (memory, options) => wrapBuffer(device, memory, { dtype: "float32", ...options });

describe("wrapBuffer", () => {
  test("reads and writes the memory in place, under any layout", async () => {
    const cells = counting(12);
    const x = wrap(foreign(cells.subarray(1)), { shape: [2, 2], strides: [-1, 4], offset: 1 });
    expect(await x.toArray()).toEqual([
      [2, 6],
      [1, 5],
    ]);
    x.neg({ out: x });
    expect([...cells]).toEqual([0, -1, -2, 3, 4, -5, -6, 7, 8, 9, 10, 11]);
  });

  test("releases once, and never pools the memory", () => {
    const memories = [0, 1, 2].map(() => foreign(counting(64)));
    const releases = () => memories.map(({ release }) => release.mock.calls.length);
    wrap(memories[0], { shape: 64 }).dispose();
    device.scope(() => void wrap(memories[1], { shape: 64 }));
    const last = wrap(memories[2], { shape: 64 });
    expect(device.memory()).toEqual({ live: 0, pooled: 0, peak: 0 });
    expect(releases()).toEqual([1, 1, 0]);
    device.dispose();
    last.dispose();
    expect(releases()).toEqual([1, 1, 1]);
  });

  test("wraps of one buffer alias, and live apart", async () => {
    const cells = counting(4096);
    const memories = [foreign(cells), foreign(cells.subarray(1))];
    const [from, to] = memories.map((memory) => wrap(memory, { shape: 4095 }));
    to.assign(from);
    expect(cells.subarray(1)).toEqual(counting(4095));
    expect(() => wrap(foreign(cells), { dtype: "int32", shape: 1 })).toThrow(DTypeError);

    const view = from.slice(0);
    from.dispose();
    expect(() => view.add(1)).toThrow(DisposedError);
    expect(await to.slice(7).item()).toBe(7);
    expect(memories[0].release).not.toHaveBeenCalled();
    to.dispose();
    for (const { release } of memories) expect(release).toHaveBeenCalledOnce();
    expect(wrap(foreign(cells), { dtype: "int32", shape: 1 }).dtype).toBe("int32");
  });

  test("refuses the device's own memory, even from the pool", () => {
    const x = device.ones(4);
    const own = new Float32Array(bufferOf(x).buffer);
    expect(() => wrap(foreign(own), { shape: 4 })).toThrow(/allocated that memory itself/);
    x.dispose();
    expect(() => wrap(foreign(own), { shape: 4 })).toThrow(/allocated that memory itself/);
  });

  test.for([[[0, 1]], [[1, 1]], [[-2, 1]]])("strides %j are read-only", ([strides]) => {
    const x = wrap(foreign(counting(8)), { shape: [2, 3], strides, offset: 2 });
    expect(() => x.assign(0)).toThrow(/read-only/);
  });

  test.for([
    [{ shape: 8 }, ShapeError, /elements 0 to 7, but there are only 7/],
    [{ shape: 2, strides: [-1] }, ShapeError, /elements -1 to 0/],
    [{ shape: [2, 2], strides: [1] }, ShapeError, /stride for each/],
    [{ shape: 2, offset: 0.5 }, ShapeError, /integer offset/],
    [{ shape: 5 }, ArgumentError, /buffer of 32 bytes, not 28/],
    [{ shape: 1, dtype: undefined }, DTypeError, /undefined/],
    [{ shape: 1, order: "F" }, ArgumentError, /no option "order"/],
  ])("refuses %j, and releases the buffer", ([options, kind, message]) => {
    const memory = foreign(counting(7));
    expect(() => wrap(memory, options)).toThrow(kind);
    expect(memory.release).toHaveBeenCalledOnce();
    expect(() => wrap(memory, options)).toThrow(message);
  });

  test("refuses a misaligned start", () => {
    const memory = foreign(new Uint8Array(32).subarray(2));
    expect(() => wrap(memory, { shape: 1 })).toThrow(/multiple of 4/);
  });
});

test("bufferOf gives the range of a row-major array, and of no other", () => {
  const x = device.array(counting(6), { shape: [2, 3] });
  const { backend, buffer, byteOffset, byteLength } = bufferOf(x.slice(1));
  expect(backend).toBe(backendOf(device));
  expect([...new Float32Array(buffer, byteOffset, byteLength / 4)]).toEqual([3, 4, 5]);
  expect(() => bufferOf(x.T, "getBuffer")).toThrow(/^getBuffer: .* not one row-major range/);
  expect(() => backendOf(x)).toThrow(/expected a device/);
  x.dispose();
  expect(() => bufferOf(x)).toThrow(DisposedError);
});

describe("array takes an ndarray", () => {
  const listsOf = (x) =>
    x.dimension === 0 ? x.get() : Array.from({ length: x.shape[0] }, (_, i) => listsOf(x.pick(i)));
  const VIEWS = {
    whole: (x) => x,
    offset: (x) => x.lo(1),
    transposed: (x) => x.transpose(2, 0, 1),
    reversed: (x) => x.step(-1, 2, -3),
    empty: (x) => x.hi(2, 0, 4),
    "0-d": (x) => x.pick(1, 2, 3),
  };

  test.for(Object.entries(VIEWS))("%s", async ([, view]) => {
    const cells = counting(24);
    const sources = {
      float32: [...cells],
      int16: Int16Array.from(cells),
      uint8: Buffer.from(cells),
    };
    for (const [dtype, data] of Object.entries(sources)) {
      const source = view(ndarray(data, [2, 3, 4]));
      for (const order of ["C", "F"]) {
        const x = device.array(source, { order });
        expect([x.dtype, await x.toArray()]).toEqual([dtype, listsOf(source)]);
      }
    }
  });

  test("converts only the elements in view, one from each cell", async () => {
    const source = ndarray(Float32Array.of(1, 0.5, 2), [2], [2]);
    expect(await device.array(source, { dtype: "int8" }).toArray()).toEqual([1, 2]);
    const pairs = await device.array(source, { dtype: "complex64" }).data();
    expect([...pairs]).toEqual([1, 0, 2, 0]);
  });

  test("refuses a view outside its data, and data that it cannot index", () => {
    expect(() => device.array(ndarray([1, 2, 3], [2, 2]))).toThrow(/there are only 3/);
    expect(() => device.array(ndarray({ get() {}, length: 1 }))).toThrow(/typed array or a list/);
  });
});

for (const name of ["cuda", "opencl", "webgpu"]) {
  describeOn(name, (backend) => {
    test("arrays of every dtype move to the cpu backend and back", async () => {
      using other = await backend.openDevice();
      for (const dtype of device.info.dtypes) {
        const x = device.array(counting(12)).astype(dtype).reshape([3, 4]).slice("::-1", "1:").T;
        if (!other.info.dtypes.includes(dtype)) {
          await expect(x.to(other)).rejects.toThrow(new RegExp(`^to: .*${dtype}`));
          continue;
        }
        const back = await (await x.to(other)).slice("1:").to(device);
        expect([back.dtype, await back.toArray()]).toEqual([dtype, await x.slice("1:").toArray()]);
      }
    });
  });
}
