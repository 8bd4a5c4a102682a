import { ArgumentError, DTypeError, type GpuArray } from "@gpuarray/core";
import { openDevice } from "@gpuarray/cpu";
import fc from "fast-check";
import { readFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { loadArchive, openArchive, save, saveArchive } from "./index.js";

let device = await openDevice();
// On a shared device, collecting an earlier test's arrays would change the bytes that are live.
beforeEach(async () => void (device = await openDevice()));

const fixture = (name: string) => readFileSync(new URL(`../fixtures/${name}.npz`, import.meta.url));

const contentsOf = (arrays: Record<string, GpuArray>) =>
  Promise.all(Object.entries(arrays).map(async ([name, x]) => [name, x.dtype, await x.toArray()]));

const SAMPLES = device.info.dtypes.map((dtype) => [
  dtype,
  dtype,
  [0, 1, 100].map((x) => {
    if (dtype.startsWith("complex")) return { re: x, im: -2 };
    return dtype === "bool" ? x !== 0 : dtype.endsWith("int64") ? BigInt(x) : x;
  }),
]);

test.each(["little-endian", "big-endian"])("reads all dtypes from NumPy, %s", async (name) => {
  const { live } = device.memory();
  {
    using arrays = await loadArchive(device, fixture(name));
    expect(await contentsOf(arrays)).toEqual(SAMPLES);
  }
  expect(device.memory().live).toBe(live);
});

test.each([false, true])("writes all dtypes as they were, with compress %s", async (compress) => {
  const arrays = await loadArchive(device, fixture("big-endian"));
  const saved = saveArchive(arrays, { compress });
  arrays.dispose();
  expect(await contentsOf(await loadArchive(device, await saved))).toEqual(SAMPLES);
});

test("keeps any name, and an archive of nothing", async () => {
  const x = device.array(1);
  for (const names of [[], ["__proto__", "dispose", "then", "größe", "a/b", "c.npy", " d "]]) {
    const file = await saveArchive(Object.fromEntries(names.map((name) => [name, x])));
    using arrays = await loadArchive(device, file);
    expect(await contentsOf(arrays)).toEqual(names.map((name) => [name, "float32", 1]));
  }
});

test("names a bad member, and frees those before it", async () => {
  const { live } = device.memory();
  const attempt = loadArchive(device, fixture("bad-second-member"));
  await expect(attempt).rejects.toThrow(/"bad\.npy".*Python objects/);
  expect(device.memory().live).toBe(live);
});

const FLOATS = [
  [
    "x",
    "float32",
    [
      [0, 1, 2],
      [3, 4, 5],
    ],
  ],
  ["y", "float64", [0, 1, 2]],
];

test("reads the zip64 records that Python writes from 2 GiB", async () => {
  expect(await contentsOf(await loadArchive(device, fixture("zip64")))).toEqual(FLOATS);
});

test("loads only the members that are asked for, as the refusal of a string advises", async () => {
  const file = fixture("with-strings");
  const attempt = loadArchive(device, file);
  await expect(attempt).rejects.toThrow(DTypeError);
  await expect(attempt).rejects.toThrow(/"names\.npy".*pass { members: \["x", "y"\] }/);
  expect(await contentsOf(await loadArchive(device, file, { members: ["x", "y"] }))).toEqual(
    FLOATS,
  );
  const y = await loadArchive(device, file, { members: ["y"], maxBytes: 128 + 3 * 8 });
  expect(await contentsOf(y)).toEqual([FLOATS[1]]);
  await expect(loadArchive(device, file, { members: ["z"] })).rejects.toThrow(
    'no member "z". The archive has ["x", "names", "y"].',
  );
  await expect(loadArchive(device, file, { members: "x" as never })).rejects.toThrow(/a list/);
});

test("holds members to the dtypes that are stated", async () => {
  const file = fixture("with-strings");
  const members = { x: "float32", y: "float32" } as const;
  await expect(loadArchive(device, file, { members })).rejects.toThrow(
    /"y\.npy": the file gives float64, not float32/,
  );
  const { y } = await loadArchive(device, file, { members, narrow: true });
  expect(await y.data()).toEqual(Float32Array.of(0, 1, 2));
});

test("does not blame the archive for a source that fails", async () => {
  const [file, failure] = [fixture("zip64"), new Error("offline")];
  let isOnline = true;
  const [member] = await openArchive({
    size: file.length,
    read: (start, stop) =>
      isOnline ? Promise.resolve(file.subarray(start, stop)) : Promise.reject(failure),
  });
  isOnline = false;
  await expect(member.open()).rejects.toBe(failure);
});

test("refuses two members of one name", async () => {
  const x = device.array(1);
  const text = Buffer.from(await saveArchive({ one: x, two: x })).toString("latin1");
  const file = Buffer.from(text.replaceAll("two.npy", "one.npy"), "latin1");
  await expect(loadArchive(device, file)).rejects.toThrow(ArgumentError);
});

test("limits expansion, even when the archive understates it", async () => {
  const file = Buffer.from(await saveArchive({ x: device.zeros(1 << 18) }, { compress: true }));
  expect(file.length).toBeLessThan(5000);
  await expect(loadArchive(device, file, { maxBytes: 1 << 20 })).rejects.toThrow(/maxBytes/);
  const sizeAt = file.lastIndexOf("PK\x01\x02") + 24;
  file.writeUint32LE(2 ** 30 + 1, sizeAt);
  await expect(loadArchive(device, file)).rejects.toThrow(/maxBytes|damaged/);
  file.writeUint32LE(1000, sizeAt);
  await expect(loadArchive(device, file)).rejects.toThrow(/damaged/);
});

test("refuses wrong arguments", async () => {
  const x = device.array(1);
  await expect(loadArchive(device, await save(x))).rejects.toThrow(/Use load\./);
  await expect(loadArchive(device, fixture("big-endian"), { maxBytes: NaN })).rejects.toThrow(
    /NaN/,
  );
  await expect(saveArchive(x as never)).rejects.toThrow(/plain object/);
  await expect(saveArchive({ x, y: 1 as never })).rejects.toThrow(/"y": expected a GpuArray/);
});

test.each([false, true])(
  "never gives wrong elements or leaks after damage, with compress %s",
  async (compress) => {
    const arrays = { a: device.arange(40), b: device.eye(3, { dtype: "int16" }) };
    const file = await saveArchive(arrays, { compress });
    const expected = await contentsOf(arrays);
    const at = fc.noBias(fc.nat(file.length - 1));
    const flipped = fc.tuple(at, fc.nat(7)).map(([i, bit]) => file.with(i, file[i] ^ (1 << bit)));
    const cut = at.map((length) => file.subarray(0, length));
    for (const array of Object.values(arrays)) array.dispose();
    const { live } = device.memory();
    await fc.assert(
      fc.asyncProperty(fc.oneof(flipped, flipped, cut), (bytes) =>
        loadArchive(device, bytes).then(
          async (loaded) => {
            expect(await contentsOf(loaded)).toEqual(expected);
            loaded.dispose();
          },
          (error) => void expect(error).toBeInstanceOf(ArgumentError),
        ),
      ),
      { seed: 1, numRuns: 400 },
    );
    expect(device.memory().live).toBe(live);
  },
);

const textsIn = async (file: Uint8Array) =>
  Object.fromEntries(
    await Promise.all((await openArchive(file)).map(async (own) => [own.name, await own.text()])),
  );

test("reads NumPy's strings, of bytes and of code points", async () => {
  expect(await textsIn(fixture("texts"))).toEqual({
    bytes: "café",
    padded: "csr",
    unicode: "π😀",
    big_endian: "π😀",
    empty: "",
  });
});

test("writes a string as NumPy writes its bytes", async () => {
  const texts = { bytes: "café", empty: "" };
  const file = Buffer.from(await saveArchive(texts));
  expect(await textsIn(file)).toEqual(texts);
  const npyAt = (zip: Buffer) => zip.subarray(zip.indexOf("NUMPY")).subarray(0, 132);
  expect(npyAt(file)).toEqual(npyAt(fixture("texts")));
});

test("text refuses numbers, a list of strings, and a vast one", async () => {
  await expect(textsIn(await saveArchive({ x: "x".repeat(2 ** 22 + 1) }))).rejects.toThrow(/limit/);
  const [numbers, names] = await openArchive(fixture("with-strings"));
  await expect(numbers.text()).rejects.toThrow(DTypeError);
  await expect(names.text()).rejects.toThrow(/"names.npy": .*'<U2' of shape \[1], not one string/);
});
