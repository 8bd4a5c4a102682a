// The tables that a device keeps for a library.
import { ArgumentError, DisposedError, jit, OutOfMemoryError } from "@gpuarray/core";
import { cachedTable } from "@gpuarray/core/library";
import { openDevice } from "@gpuarray/cpu";
import { expect, test, vi } from "vitest";

const MIB = 2 ** 20;

/** A table of `bytes` that starts with `first`, and a spy on its making. */
function tableWithSpy() {
  const make = vi.fn((device, bytes, first) => {
    const table = device.empty(bytes / 4);
    table.slice(":1").assign(device.array([first]));
    return table;
  });
  return [cachedTable(make), make];
}

test("a table is made once for each device and arguments, and is pooled while unused", async () => {
  const [table, make] = tableWithSpy();
  using device = await openDevice();
  using other = await openDevice();
  const [a, b] = [table(device, MIB, 1), table(device, MIB, 1)];
  a.dispose();
  expect([await b.slice(0).item(), device.memory().live]).toEqual([1, MIB]);
  expect(() => b.assign(0)).toThrow(/read-only/);
  b.dispose();
  expect(device.memory().live).toBe(0);
  expect(device.memory().pooled).toBeGreaterThanOrEqual(MIB);
  device.scope(() => void table(device, MIB, 1));
  expect(make).toHaveBeenCalledTimes(1);
  for (const args of [
    [other, MIB, 1],
    [device, MIB, 2],
  ])
    table(...args).dispose();
  expect(make).toHaveBeenCalledTimes(3);
  other.dispose();
  expect(other.memory()).toMatchObject({ live: 0, pooled: 0 });
  expect(() => table(other, MIB, 1)).toThrow(DisposedError);
});

test("past 256 MiB of unused tables, the least recently used go", async () => {
  const [table, make] = tableWithSpy();
  using device = await openDevice();
  for (const first of [1, 2, 1, 3, 4, 1, 2]) table(device, 128 * MIB, first).dispose();
  expect(make.mock.calls.map(([, , first]) => first)).toEqual([1, 2, 3, 4, 2]);
  expect(device.memory().pooled).toBeLessThan(385 * MIB);
});

test("a full device drops unused tables, but not those of a jitted function or a recording", async () => {
  const [table, make] = tableWithSpy();
  using device = await openDevice({ memoryLimit: 3.5 * MIB });
  const firstOf = (first) => device.scope(() => table(device, MIB, first).slice(0).add(0));
  const jitted = jit(() => firstOf(1));
  jitted().dispose();
  const recording = device.record(() => firstOf(2));
  firstOf(3).dispose();

  device.full(MIB / 4, 9).dispose();
  expect(() => device.empty(MIB / 2)).toThrow(OutOfMemoryError);
  recording.result.assign(0);
  const { launches } = device.stats();
  recording.replay();
  expect(device.stats().launches - launches).toBe(1);
  expect([await jitted().item(), await recording.result.item()]).toEqual([1, 2]);
  expect(await firstOf(3).item()).toBe(3);
  expect(make.mock.calls.map(([, , first]) => first)).toEqual([1, 2, 3, 3]);

  recording.dispose();
  expect(device.empty(MIB / 2).size).toBe(MIB / 2);
});

test("a table may be any view, and a mistake leaves nothing behind", async () => {
  using device = await openDevice();
  using other = await openDevice();
  const odd = cachedTable((own, n) => own.arange(n).slice("::-2"));
  const returned = jit(() => odd(device, 6));
  expect(() => odd(device, [6])).toThrow(ArgumentError);
  expect(() => odd(6)).toThrow(/expected a device/);
  expect(() => cachedTable((own) => [own.ones(2)])(device)).toThrow(/must be a GpuArray/);
  expect(() => cachedTable(() => other.ones(2))(device)).toThrow(/on the device that is given/);
  expect(device.memory().live).toBe(0);
  expect(await returned().toArray()).toEqual([5, 3, 1]);
});
