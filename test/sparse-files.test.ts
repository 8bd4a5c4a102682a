import {
  ArgumentError,
  DTypeError,
  IndexError,
  ShapeError,
  UnsupportedError,
} from "@gpuarray/core";
import { openDevice } from "@gpuarray/cpu";
import { loadArchive, openArchive, saveArchive } from "@gpuarray/npy";
import { loadNpz, saveNpz } from "@gpuarray/sparse/npz";
import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";

const device = await openDevice();
afterAll(() => device.dispose());

const fixture = (name) => readFileSync(`packages/sparse/fixtures/${name}.npz`);

const DENSE = [
  [0, 1, 0, 2],
  [0, 0, 0, 0],
  [3, 0, 4, 0],
];

async function elementsOf(a) {
  using dense = device.scope(() => a.toDense().astype("float32"));
  return await dense.toArray();
}

test.each([
  ["csr", "float64"],
  ["csc", "int64"],
  ["coo", "float64"],
  ["coords", "float64"],
  ["int64-indices", "complex64"],
  ["plain-matrix", "float32"],
])("reads SciPy's %s.npz, and holds no more than the matrix", async (name, dtype) => {
  const a = await loadNpz(device, fixture(name));
  expect([a.dtype, a.nnz, await elementsOf(a)]).toEqual([dtype, 4, DENSE]);
  a.dispose();
  expect(device.memory().live).toBe(0);
});

test("reads a matrix with no entries, and narrows float64 on request", async () => {
  using empty = await loadNpz(device, fixture("no-entries"));
  expect([empty.dtype, empty.shape, empty.nnz]).toEqual(["bool", [2, 3], 0]);
  using narrowed = await loadNpz(device, fixture("csr"), { narrow: true, dtype: "float32" });
  expect([narrowed.dtype, await elementsOf(narrowed)]).toEqual(["float32", DENSE]);
});

async function membersOf(file) {
  const describe = async (member) => {
    if (member.name === "format") return [member.name, member.size, await member.text()];
    const stored = await member.open();
    return [member.name, stored.dtype, stored.shape, await stored.rows(0, stored.shape[0] ?? 1)];
  };
  return Promise.all((await openArchive(file)).map(describe));
}

test.each([undefined, false])("writes what SciPy writes, with compress %s", async (compress) => {
  const a = await loadNpz(device, fixture("csr"));
  const saving = saveNpz(a, { compress });
  a.dispose();
  const file = Buffer.from(await saving);
  expect(await membersOf(file)).toEqual(await membersOf(fixture("csr")));
  expect(file.includes("NUMPY")).toBe(compress === false);
});

/** One of SciPy's files, with some members changed, or left out if they are null. */
async function altered(name, changes) {
  const listed = await openArchive(fixture(name));
  const members = listed
    .map((own) => own.name)
    .filter((own) => own !== "format" && changes[own] !== null);
  using arrays = await loadArchive(device, fixture(name), { members });
  for (const [key, values] of Object.entries(changes).filter(([, own]) => own !== null)) {
    using replacement = device.array(values, { dtype: arrays[key].dtype });
    arrays[key].assign(replacement);
  }
  return await saveArchive({ ...arrays, format: name });
}

test.each([
  ["BSR", () => fixture("bsr"), UnsupportedError, /"bsr".*tocsr/],
  ["DIA", () => fixture("dia"), UnsupportedError, /"dia".*tocsr/],
  ["one axis", () => fixture("vector"), ShapeError, /a matrix has two/],
  ["three axes", () => fixture("cube"), ShapeError, /a matrix has two/],
  [
    "dense arrays",
    () => readFileSync("packages/npy/fixtures/zip64.npz"),
    ArgumentError,
    /no "format"/,
  ],
  ["a cut file", () => fixture("csr").subarray(0, 500), ArgumentError, /./],
  ["a path", () => "a.npz", ArgumentError, /readFile/],
  ["no indptr", () => altered("csr", { indptr: null }), ArgumentError, /no "indptr"/],
  ["a falling indptr", () => altered("csr", { indptr: [0, 3, 2, 4] }), IndexError, /indptr\[2]/],
  ["a column outside", () => altered("csr", { indices: [0, 1, 2, 4] }), IndexError, /column 4/],
  ["a row outside CSC", () => altered("csc", { indices: [0, 1, 2, 3] }), IndexError, /row 3/],
  ["a row outside COO", () => altered("coo", { shape: [2, 4] }), IndexError, /row 2/],
  [
    "another shape",
    () => altered("csr", { shape: [4, 4] }),
    ShapeError,
    /indptr must have shape \[5]/,
  ],
  ["a vast shape", () => altered("coo", { shape: [2 ** 40, 4] }), ShapeError, /too large/],
  [
    "rows that would fill memory",
    () => altered("coo", { shape: [1e9, 4] }),
    ArgumentError,
    /raise maxBytes/,
  ],
])("refuses %s, and leaves nothing behind", async (_, fileOf, kind, message) => {
  const error = await loadNpz(device, await fileOf()).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(kind);
  expect(error.message).toMatch(/^loadNpz: /);
  expect(error.message).toMatch(message);
  expect(device.memory().live).toBe(0);
});

test("refuses a file that breaks its options, and what SciPy could not load", async () => {
  await expect(loadNpz(device, fixture("csr"), { dtype: "float32" })).rejects.toThrow(
    /narrow: true/,
  );
  await expect(loadNpz(device, fixture("csr"), { maxBytes: 150 })).rejects.toThrow(
    /raise maxBytes/,
  );
  using a = await loadNpz(device, fixture("csr"));
  using halves = device.scope(() => a.withData(a.data.astype("float16")));
  await expect(saveNpz(halves)).rejects.toThrow(DTypeError);
  await expect(saveNpz(a.data)).rejects.toThrow(/must be a CsrMatrix/);
});
