import { expect, test } from "vitest";
import { DeviceError } from "../errors.js";
import { NativeBackend } from "./native.js";

/** A queue that does its work only when told to, as a busy device would. */
function slowQueue() {
  const memory = [];
  const work = [];
  const state = { passed: 0, fences: 0, failure: undefined, isClosed: false };
  const allocate = (bytes) => memory.push(new Uint8Array(bytes)) - 1;
  return {
    state,
    catchUp: () => work.splice(0).forEach((step) => step()),
    allocate,
    allocateStaging: allocate,
    upload(buffer, offset, staging, bytes) {
      memory[staging].set(bytes);
      work.push(() => memory[buffer].set(memory[staging].subarray(0, bytes.length), offset));
    },
    download: (staging, buffer, offset, length) =>
      work.push(() => memory[staging].set(memory[buffer].subarray(offset, offset + length))),
    collect: (staging, into) => into.set(memory[staging].subarray(0, into.length)),
    placeFence: () => (work.push(() => state.passed++), ++state.fences),
    hasPassed(fence) {
      if (state.failure) throw state.failure;
      return state.passed >= fence;
    },
    releaseFence() {},
    close: () => (state.isClosed = true),
  };
}

test("writes and reads in many pieces keep their order while the device is busy", async () => {
  const queue = slowQueue();
  const backend = new NativeBackend(queue);
  const bytes = new Uint8Array(9 << 20).map((_, i) => i % 251);
  const buffer = backend.allocate(bytes.length);
  backend.write(buffer, bytes);
  const first = backend.read(buffer, 3, bytes.length - 3);
  backend.write(buffer, Uint8Array.of(7, 7));
  const second = backend.read(buffer, 1, 2);
  backend.dispose();
  expect(queue.state.isClosed).toBe(false);

  setTimeout(queue.catchUp, 10);
  expect(Buffer.from(await first).equals(bytes.subarray(3))).toBe(true);
  expect([...new Uint8Array(await second)]).toEqual([7, 2]);
  expect(queue.state.isClosed).toBe(true);
});

test("a fault rejects every pending wait, and marks the device as lost", async () => {
  const queue = slowQueue();
  const backend = new NativeBackend(queue);
  const waits = [backend.read(backend.allocate(256), 0, 4), backend.synchronize()];
  queue.state.failure = Object.assign(new Error("illegal address"), { code: "lost" });
  await Promise.all(waits.map((wait) => expect(wait).rejects.toThrow(DeviceError)));
  expect((await backend.lost).message).toBe("illegal address");
});

/** A backend whose kernel loads by `load`, and adds to `launched` the first byte of its arguments. */
function withKernel(queue, load) {
  const launched = [];
  const backend = new NativeBackend(queue);
  backend.whenIdle(load);
  return { backend, launched, kernel: { launch: (_buffers, [first]) => launched.push(first) } };
}

test("a call that would wait for a busy device is held back, with all that follows it", async () => {
  const queue = slowQueue();
  let isLoaded = false;
  const { backend, launched, kernel } = withKernel(queue, () => (isLoaded = true));
  const buffer = backend.allocate(256);
  const bytes = Uint8Array.of(1);
  backend.launch(kernel, [buffer], bytes, [1, 1, 1]);
  backend.write(buffer, bytes);
  bytes[0] = 2;
  backend.whenIdle(() => launched.push("another load"));
  backend.launch(kernel, [buffer], bytes, [1, 1, 1]);
  const read = backend.read(buffer, 0, 1);
  expect([isLoaded, launched]).toEqual([false, []]);

  const device = setInterval(queue.catchUp, 1);
  expect([...new Uint8Array(await read)]).toEqual([1]);
  clearInterval(device);
  expect([isLoaded, launched]).toEqual([true, [1, "another load", 2]]);
});

test("if a call that was held back fails, so does every later read", async () => {
  const queue = slowQueue();
  const { backend, kernel } = withKernel(queue, () => {
    throw new Error("no such kernel");
  });
  const read = backend.read(backend.allocate(256), 0, 4);
  queue.catchUp();
  await expect(read).rejects.toThrow("no such kernel");
  expect(() => backend.launch(kernel, [], new Uint8Array(), [1, 1, 1])).toThrow(DeviceError);
});
