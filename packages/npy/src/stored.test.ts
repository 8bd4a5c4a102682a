import { DTypeError, GpuArrayError, IndexError, ShapeError } from "@gpuarray/core";
import { openDevice } from "@gpuarray/cpu";
import fc from "fast-check";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { header, load, open, openArchive, save, saveArchive } from "./index.js";

const device = await openDevice();
const fixture = (name: string) =>
  new Uint8Array(readFileSync(new URL(`../fixtures/${name}`, import.meta.url)));

test.each(["C", "F"] as const)("any rows of a file in %s order are that slice", async (order) => {
  const x = device.arange(30, { dtype: "int16" }).reshape([5, 2, 3]).copy({ order });
  const stored = await open(await save(x));
  expect(stored).toMatchObject({ dtype: "int16", shape: [5, 2, 3], order });
  for (let start = 0; start <= 5; start++) {
    for (let stop = start; stop <= 5; stop++) {
      const shape = [stop - start, 2, 3];
      const rows = device.array(await stored.rows(start, stop), { shape, order });
      expect(await rows.toArray()).toEqual(await x.slice({ start, stop }).toArray());
    }
  }
  await expect(stored.rows(4, 6)).rejects.toThrow(IndexError);
  await expect(stored.rows(NaN, 1)).rejects.toThrow(IndexError);
});

test("reads only what is asked for, from a file of a terabyte", async () => {
  const head = header("uint8", [2 ** 38, 4]);
  const read = async (start: number, stop: number) =>
    Uint8Array.from({ length: stop - start }, (_, i) => head[start + i] ?? (start + i) % 251);
  const stored = await open({ size: head.length + 2 ** 40, read });
  const position = head.length + 2 ** 40 - 4;
  expect(await stored.rows(2 ** 38 - 1, 2 ** 38)).toEqual(await read(position, position + 4));
});

test("refuses a file that shrinks while it is open", async () => {
  let file = fixture("version-1.npy");
  const stored = await open({ size: file.length, read: async (a, b) => file.subarray(a, b) });
  file = file.subarray(0, -1);
  await expect(stored.rows(0, 2)).rejects.toThrow(/asked for 24 bytes at 128, and got 23/);
});

test("header writes NumPy's, and refuses what no array has", () => {
  expect(header("float32", [2, 3])).toEqual(fixture("version-1.npy").subarray(0, 128));
  expect(() => header("float" as never, [1])).toThrow(DTypeError);
  expect(() => header("int8", [-1])).toThrow(ShapeError);
  expect(() => header("int8", Array(33).fill(1))).toThrow(/33 axes are over the limit of 32/);
});

test("a member opens without the others, and within maxBytes", async () => {
  const [good, bad] = await openArchive(fixture("bad-second-member.npz"));
  expect([good.name, bad.name]).toEqual(["good", "bad"]);
  await good.open();
  await expect(bad.open()).rejects.toThrow(/"bad\.npy".*Python objects/);

  const file = await saveArchive({ x: device.zeros(1000) }, { compress: true });
  const [member] = await openArchive(file, { maxBytes: 4000 });
  expect(member.size).toBe(4128);
  await expect(member.open()).rejects.toThrow(/expands to 4128 bytes, over the limit of 4000/);
});

test("open and load agree on any damaged file", async () => {
  const file = fixture("fortran.npy");
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from("()>,0123iu ")));
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(70)), byte), { minLength: 1, maxLength: 2 });
  const kindOf = (error: Error) => (expect(error).toBeInstanceOf(GpuArrayError), error.name);
  await fc.assert(
    fc.asyncProperty(edits, async (changes) => {
      const bytes = changes.reduce((edited, [at, value]) => edited.with(at, value), file);
      const opened = await open(bytes).then(
        async ({ rows, ...form }) => device.array(await rows(0, form.shape[0]), form).toArray(),
        kindOf,
      );
      expect(opened).toEqual(await load(device, bytes).then((x) => x.toArray(), kindOf));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
