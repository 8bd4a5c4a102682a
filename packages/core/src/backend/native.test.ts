import { expect, test } from "vitest";
import { DeviceError, DisposedError } from "../errors.js";
import { NativeBackend } from "./native.js";

/** A queue that does its work only when told to, as a busy device would. */
function slowQueue() {
  const memory = [];
  const work = [];
  const state = {
    passed: 0,
    fences: 0,
    failure: undefined,
    isClosed: false,
    launched: [],
    stagingBytes: 0,
  };
  const allocate = (bytes) => memory.push(new Uint8Array(bytes)) - 1;
  return {
    state,
    catchUp: () => work.splice(0).forEach((step) => step()),
    allocate,
    allocateStaging: (bytes) => ((state.stagingBytes += bytes), allocate(bytes)),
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
    finishesWithin: () => work.length === 0,
    populate: (bytes) => bytes.fill(9),
    // The first byte of the arguments, which follow the header and the buffers.
    launch: (command) => state.launched.push(command[4 * (6 + command[16])]),
    inspect: (program) => ({ registers: program }),
    close: () => (state.isClosed = true),
  };
}

const open = (queue) => new NativeBackend(queue, { kind: "cpu" });

test("writes and reads in many pieces keep their order while the device is busy", async () => {
  const queue = slowQueue();
  const backend = open(queue);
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
  const backend = open(queue);
  const waits = [backend.read(backend.allocate(256), 0, 4), backend.synchronize()];
  queue.state.failure = Object.assign(new Error("illegal address"), { code: "lost" });
  await Promise.all(waits.map((wait) => expect(wait).rejects.toThrow(DeviceError)));
  expect((await backend.lost).message).toBe("illegal address");
});

/** A busy backend whose kernel loads by `load`. */
function withKernel(queue, load) {
  const backend = open(queue);
  queue.placeFence();
  return { backend, launched: queue.state.launched, kernel: backend.loadWhenIdle(load) };
}

test("a call that would wait for a busy device is held back, with all that follows it", async () => {
  const queue = slowQueue();
  let isLoaded = false;
  const { backend, launched, kernel } = withKernel(queue, () => ((isLoaded = true), 0));
  const buffer = backend.allocate(256);
  const bytes = Uint8Array.of(1);
  backend.launch(kernel, [buffer], bytes, [1, 1, 1]);
  backend.write(buffer, bytes);
  bytes[0] = 2;
  backend.loadWhenIdle(() => launched.push("another load"));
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

test("inspecting a program that was held back waits until it is loaded", () => {
  const queue = slowQueue();
  const { backend, kernel } = withKernel(queue, () => 5);
  queue.catchUp();
  expect(backend.inspect(kernel).registers).toBe(5);
});

test("a large read reuses its staging memory, and sees no later write", async () => {
  const queue = slowQueue();
  const backend = open(queue);
  const size = 72 << 20;
  const buffer = backend.allocate(size);
  const read = backend.read(buffer, 0, size);
  backend.write(buffer, new Uint8Array(size).fill(1));
  expect(queue.state.stagingBytes).toBe(32 << 20);
  const device = setInterval(queue.catchUp, 1);
  expect(Buffer.from(await read).equals(new Uint8Array(size))).toBe(true);
  clearInterval(device);
});

test("a loop of reads that finish at once still lets timers run", async () => {
  const queue = slowQueue();
  queue.finishesWithin = queue.hasPassed = () => (queue.catchUp(), true);
  const backend = open(queue);
  const buffer = backend.allocate(256);
  let ticks = 0;
  const timer = setInterval(() => ticks++, 1);
  for (let i = 0; i < 1e6 && ticks < 3; i++) await backend.read(buffer, 0, 4);
  clearInterval(timer);
  expect(ticks).toBe(3);
});

test("a disposed backend takes no more work", async () => {
  const backend = open(slowQueue());
  const stopTiming = backend.startTiming();
  backend.dispose();
  await expect(stopTiming()).rejects.toThrow(DisposedError);
});
