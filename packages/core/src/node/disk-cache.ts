// Compiled programs on disk, shared by processes that take no locks. An entry is one file, which
// appears whole by a rename, and whose modification time is that of its last use.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import envPaths from "env-paths";
import { ArgumentError, show } from "../errors.js";
import { writeWhole } from "./whole-file.js";

/** Where a `DiskCache` lies, and how large it may grow. */
export interface DiskCacheOptions {
  /** By default, `GPUARRAY_CACHE`, or else the user's cache folder. `"off"` stores nothing. */
  readonly folder?: string;
  /** The most that the entries may take on disk. By default 256 MiB. */
  readonly maxBytes?: number;
}

/** An entry is this line, which names the version of its format, then a checksum, then the data. */
const HEADER = Buffer.from("gpuarray cache 1\n");
const CHECKSUM_BYTES = 32;

/** Entries and their drafts. Nothing else in the folder is ever removed. */
const OUR_FILES = /^[0-9a-f]{64}(\.[0-9a-f-]{36}\.tmp)?$/;

/**
 * This file is a byte long for each block that entries take. Appending is atomic, so all processes
 * know when the cache is full without listing it.
 */
const TALLY = "tally";
const BLOCK_BYTES = 4096;

/** Making room leaves this much of the cache in use, so that many writes pass before the next time. */
const KEPT_FRACTION = 0.75;

const blocksOf = (bytes: number): number => Math.ceil(bytes / BLOCK_BYTES);

/** Each part follows its length, so that `["ab", "c"]` and `["a", "bc"]` differ. */
function digest(parts: readonly (string | Uint8Array)[]): Buffer {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${Buffer.byteLength(part)}:`).update(part);
  return hash.digest();
}

/** A disk that fails costs a compilation and nothing more. Any other error is a bug, and is thrown. */
function ifDiskAllows<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (error instanceof Error && "syscall" in error) return undefined;
    throw error;
  }
}

/**
 * A bounded store of compiled programs. A key lists all that the bytes depend on, such as the
 * source, the compiler's flags and version, the device and the driver.
 */
export class DiskCache {
  /** Where the entries are, or undefined if the cache is off. */
  readonly folder: string | undefined;
  readonly #maxBlocks: number;

  /** `name`, such as a backend's, is that of a subfolder with a size limit of its own. */
  constructor(name: string, options: DiskCacheOptions = {}) {
    const { folder = process.env.GPUARRAY_CACHE, maxBytes = 256 * 2 ** 20, ...rest } = options;
    if (Object.keys(rest).length > 0) {
      throw new ArgumentError(
        `DiskCache: unknown options ${show(Object.keys(rest))}. It takes folder and maxBytes.`,
      );
    }
    if (typeof name !== "string" || !/^[\w-]+$/.test(name)) {
      throw new ArgumentError(
        `DiskCache: the name must be letters, digits, "-" and "_", not ${show(name)}.`,
      );
    }
    if (!Number.isSafeInteger(maxBytes) || maxBytes < 0) {
      throw new ArgumentError(`DiskCache: maxBytes must be a count, not ${show(maxBytes)}.`);
    }
    const root = folder || envPaths("gpuarray", { suffix: "" }).cache;
    this.folder = root === "off" ? undefined : path.resolve(root, name);
    this.#maxBlocks = Math.floor(maxBytes / BLOCK_BYTES);
  }

  /** The bytes stored for `key`, or undefined if there are none, or they are damaged. */
  get(key: readonly string[]): Uint8Array | undefined {
    if (this.folder === undefined) return undefined;
    const name = digest(key).toString("hex");
    const file = path.join(this.folder, name);
    const entry = ifDiskAllows(() => fs.readFileSync(file));
    if (!entry) return undefined;
    const start = HEADER.length + CHECKSUM_BYTES;
    const data = entry.subarray(start);
    if (!entry.subarray(0, start).equals(prefixOf(name, data))) return undefined;
    const now = new Date();
    ifDiskAllows(() => fs.utimesSync(file, now, now));
    // A copy starts its own buffer, as aligned as a driver may need.
    return new Uint8Array(data);
  }

  /** Stores `data` in place of whatever `key` had, if the disk allows and it fits the cache. */
  set(key: readonly string[], data: Uint8Array): void {
    const { folder } = this;
    if (folder === undefined) return;
    const name = digest(key).toString("hex");
    const entry = Buffer.concat([prefixOf(name, data), data]);
    const blocks = blocksOf(entry.length);
    if (blocks > this.#maxBlocks * KEPT_FRACTION) return;
    ifDiskAllows(() => {
      // Entries are code that this user will run, so they are no one else's to write.
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeWhole(path.join(folder, name), entry);
      const tally = path.join(folder, TALLY);
      fs.appendFileSync(tally, new Uint8Array(blocks));
      const counted = fs.statSync(tally).size;
      // A tally that has only just begun knows nothing of older entries.
      if (counted > this.#maxBlocks || counted === blocks) this.#recount(folder);
    });
  }

  /** Removes the least recently used files, and starts the tally again from those that stay. */
  #recount(folder: string): void {
    const tally = path.join(folder, TALLY);
    // Emptied first, so an entry written meanwhile may be counted twice, but is never missed.
    fs.truncateSync(tally);
    const files = filesIn(folder).sort((a, b) => a.usedAt - b.usedAt);
    let total = files.reduce((sum, { blocks }) => sum + blocks, 0);
    for (const { file, blocks } of files) {
      if (total <= this.#maxBlocks * KEPT_FRACTION) break;
      ifDiskAllows(() => fs.unlinkSync(file));
      total -= blocks;
    }
    fs.appendFileSync(tally, new Uint8Array(total));
  }
}

/** The checksum covers the entry's name too, so one that ends up under another's is a miss. */
function prefixOf(name: string, data: Uint8Array): Buffer {
  return Buffer.concat([HEADER, digest([name, data])]);
}

/** Drafts that killed processes left are among these. Nothing uses them, so they age out. */
function filesIn(folder: string): { file: string; blocks: number; usedAt: number }[] {
  const names = fs.readdirSync(folder).filter((name) => OUR_FILES.test(name));
  return names.flatMap((name) => {
    const file = path.join(folder, name);
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats ? [{ file, blocks: blocksOf(stats.size), usedAt: stats.mtimeMs }] : [];
  });
}
