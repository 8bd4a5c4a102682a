import { expect, test } from "vitest";
import { OutOfMemoryError } from "../errors.js";
import { Pool } from "./pool.js";

/** A pool over a device with room for `capacity` bytes. */
function poolOf(capacity, maxBufferBytes = 2 ** 40) {
  const held = new Set();
  const backend = {
    description: { limits: { maxBufferBytes } },
    allocate(bytes) {
      if ([...held].reduce((sum, buffer) => sum + buffer.bytes, bytes) > capacity)
        throw new OutOfMemoryError("full");
      const buffer = { bytes };
      held.add(buffer);
      return buffer;
    },
    free: (buffer) => held.delete(buffer),
  };
  return new Pool(backend, Infinity);
}

test("sizes are rounded up by an eighth at most, and never past the device's limit", () => {
  const pool = poolOf(0, 1_000_000);
  expect(
    [0, 1, 257, 65_536, 65_537, 990_000, 1_000_001].map((bytes) => pool.sizeFor(bytes)),
  ).toEqual([256, 256, 512, 65_536, 73_728, 999_936, Infinity]);
});

test("the buffer freed last is used first", () => {
  const pool = poolOf(1024);
  const buffers = [pool.take("test", 256), pool.take("test", 256)];
  for (const buffer of buffers) pool.giveBack(buffer, 256);
  expect(pool.take("test", 256)).toBe(buffers[1]);
  expect(pool.usage()).toEqual({ live: 256, pooled: 256, peak: 512 });
});

test("when the device is full the pool empties itself, tries again, and only then gives up", () => {
  const pool = poolOf(1024);
  pool.giveBack(pool.take("test", 768), 768);
  pool.take("test", 512);
  expect(pool.usage()).toMatchObject({ live: 512, pooled: 0 });
  expect(() => pool.take("add", 768)).toThrow(/^add: no room .*device\.scope/);
  expect(pool.take("test", 512)).toEqual({ bytes: 512 });
});
