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
