import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ArgumentError } from "../errors.js";
import { DiskCache } from "./disk-cache.js";

const BLOCK = 4096;
const DATA = Uint8Array.of(1, 2, 3);

let folder: string;
beforeEach(() => void (folder = fs.mkdtempSync(path.join(tmpdir(), "gpuarray-"))));
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  fs.rmSync(folder, { recursive: true });
});

const open = (blocks = 8) => new DiskCache("test", { folder, maxBytes: blocks * BLOCK });

const files = () =>
  fs
    .readdirSync(path.join(folder, "test"))
    .filter((name) => name !== "tally")
    .map((name) => path.join(folder, "test", name));

/** Makes all that is stored a minute older, since the clock of a file system is coarse. */
function age() {
  for (const file of files()) {
    const time = new Date(fs.statSync(file).mtimeMs - 60_000);
    fs.utimesSync(file, time, time);
  }
}

const failing = (code: string) => () => {
  throw Object.assign(new Error(code), { code, syscall: "write" });
};

test("an entry is found by every part of its key, and can be replaced", () => {
  open().set(["ab", "c"], DATA);
  expect(open().get(["ab", "c"])).toEqual(DATA);
  expect([open().get(["a", "bc"]), open().get(["ab"])]).toEqual([undefined, undefined]);
  open().set(["ab", "c"], Uint8Array.of(9));
  expect(open().get(["ab", "c"])).toEqual(Uint8Array.of(9));
});

test("GPUARRAY_CACHE moves the cache or turns it off", () => {
  vi.stubEnv("GPUARRAY_CACHE", folder);
  expect(new DiskCache("test").folder).toBe(path.join(folder, "test"));
  vi.stubEnv("GPUARRAY_CACHE", "");
  expect(new DiskCache("test").folder).toMatch(/cache.*test$/i);
  vi.stubEnv("GPUARRAY_CACHE", "off");
  const cache = new DiskCache("test");
  cache.set(["key"], DATA);
  expect([cache.folder, cache.get(["key"])]).toEqual([undefined, undefined]);
});

test("bad names and options are refused", () => {
  expect(() => new DiskCache("../up")).toThrow(ArgumentError);
  expect(() => new DiskCache("test", { maxBytes: NaN })).toThrow(/maxBytes/);
  expect(() => new DiskCache("test", { size: 1 })).toThrow(/size/);
});

test("an entry that is cut short, or changed in any byte, is a miss until it is stored again", () => {
  const cache = open();
  cache.set(["key"], DATA);
  const [file] = files();
  const whole = fs.readFileSync(file);
  for (let i = 0; i < whole.length; i++) {
    for (const damaged of [whole.subarray(0, i), whole.with(i, whole[i] ^ 1)]) {
      fs.writeFileSync(file, damaged);
      expect(cache.get(["key"])).toBeUndefined();
    }
  }
  cache.set(["key"], DATA);
  expect(cache.get(["key"])).toEqual(DATA);
});

test("an entry under another's name is a miss", () => {
  const cache = open();
  for (const key of ["a", "b"]) cache.set([key], DATA);
  fs.renameSync(...files());
  expect([cache.get(["a"]), cache.get(["b"])]).toEqual([undefined, undefined]);
});

test("the least recently used go first, however many processes filled the cache", () => {
  const keys = [..."abcdefghi"];
  for (const key of keys) {
    open().get(["a"]);
    open().set([key], DATA);
    age();
  }
  expect(keys.filter((key) => open().get([key])).join("")).toBe("aefghi");
});

test("the size stays bounded, and few writes list the folder", () => {
  const listings = vi.spyOn(fs, "readdirSync");
  for (let i = 0; i < 200; i++) open(80).set([`${i}`], DATA);
  expect(listings.mock.calls.length).toBeLessThan(10);
  expect(files().length).toBeLessThanOrEqual(80);
});

test("the bound holds after the tally is lost", () => {
  for (let i = 0; i < 8; i++) open().set([`${i}`], DATA);
  fs.rmSync(path.join(folder, "test", "tally"));
  open().set(["last"], DATA);
  expect(files()).toHaveLength(6);
});

test("an entry too large for the cache evicts nothing", () => {
  open().set(["small"], DATA);
  open().set(["large"], new Uint8Array(8 * BLOCK));
  expect([open().get(["small"]), open().get(["large"])]).toEqual([DATA, undefined]);
});

test("making room removes the drafts of killed processes, and never a stranger's file", () => {
  open().set(["first"], DATA);
  const draft = `${files()[0]}.${randomUUID()}.tmp`;
  const stranger = path.join(folder, "test", "notes.tmp");
  for (const file of [draft, stranger]) fs.writeFileSync(file, "half");
  age();
  for (let i = 0; i < 8; i++) open().set([`${i}`], DATA);
  expect([draft, stranger].map(fs.existsSync)).toEqual([false, true]);
});

test("a read-only disk still serves what it has", () => {
  open().set(["old"], DATA);
  for (const call of ["mkdirSync", "writeFileSync", "utimesSync"]) {
    vi.spyOn(fs, call).mockImplementation(failing("EROFS"));
  }
  open().set(["new"], DATA);
  expect([open().get(["old"]), open().get(["new"])]).toEqual([DATA, undefined]);
});

test("a disk that fills up keeps the old entry, and no part of the new", () => {
  open().set(["key"], DATA);
  const { writeFileSync } = fs;
  vi.spyOn(fs, "writeFileSync").mockImplementation((file, contents) => {
    writeFileSync(file, contents.subarray(0, 10));
    failing("ENOSPC")();
  });
  open().set(["key"], Uint8Array.of(9));
  expect(open().get(["key"])).toEqual(DATA);
  expect(files()).toHaveLength(1);
});

test("a folder that cannot be made is a cache that always misses", () => {
  fs.writeFileSync(path.join(folder, "test"), "a file in the way");
  open().set(["key"], DATA);
  expect(open().get(["key"])).toBeUndefined();
});

test("processes that write and evict at once see only whole entries", async () => {
  const script = `
    import { DiskCache } from "@gpuarray/core/node";
    const roomy = new DiskCache("roomy");
    const tight = new DiskCache("test", { maxBytes: ${8 * BLOCK} });
    for (let i = 0; i < 150; i++) {
      roomy.set(["shared"], new Uint8Array(50_000).fill(i));
      const data = roomy.get(["shared"]);
      if (data?.length !== 50_000 || data[0] !== data.at(-1)) throw new Error("torn entry");
      tight.set([process.pid + ":" + i], Uint8Array.of(i));
    }`;
  const env = { ...process.env, GPUARRAY_CACHE: folder };
  const run = () =>
    promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], { env });
  await Promise.all([run(), run(), run()]);
  expect(files().length).toBeLessThanOrEqual(8);
});
