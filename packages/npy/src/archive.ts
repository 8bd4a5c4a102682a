// Named arrays in a .npz file, which is a zip archive of .npy files.
import {
  ArgumentError,
  DTypeError,
  UnsupportedError,
  type Device,
  type DType,
  type GpuArray,
  type Results,
} from "@gpuarray/core";
import {
  checkBytes,
  checkDevice,
  checkDType,
  checkRecord,
  withDefaults,
  type Bytes,
} from "./arguments.js";
import { download, upload, type LoadOptions } from "./array.js";
import { HEAD_BYTES, isNpy } from "./header.js";
import { inHostMemory } from "./host-memory.js";
import { checkSource, readFrom, type ByteSource } from "./source.js";
import { openStored, type StoredArray } from "./stored.js";
import { decodeText, encodeText } from "./text.js";
import type { ZipEntry } from "./zip.js";

/** The options of `loadArchive`. */
export interface LoadArchiveOptions extends LoadOptions {
  /** The most that all members together may expand to: 1 GiB, or the archive's size if larger. */
  readonly maxBytes?: number;
  /** The only members to load: their names, or by name the dtype that each must have. */
  readonly members?: readonly string[] | Readonly<Record<string, DType>>;
}

/** The options of `openArchive`. */
export interface OpenArchiveOptions {
  /** The most that one member may expand to: 1 GiB, or the archive's size if larger. */
  readonly maxBytes?: number;
}

/** One array of an archive that `openArchive` opened. */
export interface ArchiveMember {
  /** Without `.npy`. */
  readonly name: string;
  /** The bytes that it expands to. */
  readonly size: number;
  /** Expands the whole member in host memory, and verifies its checksum. */
  open(): Promise<StoredArray>;
}

/** A member as `openArchive` lists it. */
export interface ListedMember extends ArchiveMember {
  /** Expands a member that holds one string, of NumPy's `str_`, or of `bytes_` in UTF-8. */
  text(): Promise<string>;
}

/** The options of `saveArchive`. */
export interface SaveArchiveOptions {
  /** Deflates the members, as `numpy.savez_compressed` does. */
  readonly compress?: boolean;
}

const DEFAULT_MAX_BYTES = 2 ** 30;

/** `Symbol.dispose`, or what compilers that lower `using` look for where it is missing. */
const DISPOSE = (Symbol.dispose as symbol | undefined) ?? Symbol.for("Symbol.dispose");

const nameOf = (member: ZipEntry): string => member.filename.replace(/\.npy$/, "");

const within = (operation: string, member: ZipEntry): string =>
  `${operation}: ${JSON.stringify(member.filename)}`;

function showNames(members: readonly ZipEntry[]): string {
  const names = members.slice(0, 20).map((member) => JSON.stringify(nameOf(member)));
  return `[${names.join(", ")}${members.length > names.length ? ", ..." : ""}]`;
}

async function listMembers(operation: string, source: ByteSource): Promise<ZipEntry[]> {
  if (isNpy(await readFrom(source, 0, HEAD_BYTES))) {
    const instead = operation.replace("Archive", "");
    throw new ArgumentError(`${operation}: this is a single .npy file. Use ${instead}.`);
  }
  const { listEntries } = await import("./zip.js");
  const members = await inHostMemory(operation, () => listEntries(operation, source));
  const names = new Set<string>();
  for (const member of members) {
    if (names.has(nameOf(member))) {
      throw new ArgumentError(
        `${within(operation, member)}: two members have this name. Rename one.`,
      );
    }
    names.add(nameOf(member));
  }
  return members;
}

function checkExpansion(operation: string, members: readonly ZipEntry[], maxBytes: number): void {
  const total = members.reduce((sum, member) => sum + member.size, 0);
  if (total <= maxBytes) return;
  throw new ArgumentError(
    `${operation}: the archive expands to ${total} bytes, over the limit of ${maxBytes}. ` +
      `If you trust it, raise maxBytes.`,
  );
}

/** Lists a .npz file's members, and inflates none of them. */
export async function openArchive(
  file: Bytes | ByteSource,
  options?: OpenArchiveOptions,
): Promise<ListedMember[]> {
  const source = checkSource("openArchive", file);
  const { maxBytes } = withDefaults("openArchive", options, {
    maxBytes: Math.max(DEFAULT_MAX_BYTES, source.size),
  });
  async function expand<T>(
    method: string,
    member: ZipEntry,
    read: (operation: string, file: Uint8Array) => T | Promise<T>,
  ): Promise<T> {
    const operation = within(method, member);
    checkExpansion(operation, [member], maxBytes);
    return inHostMemory(operation, async () => read(operation, await member.inflate(operation)));
  }
  return (await listMembers("openArchive", source)).map((member) => ({
    name: nameOf(member),
    size: member.size,
    open: () => expand("open", member, openStored),
    text: () => expand("text", member, decodeText),
  }));
}

const isList = (value: unknown): value is readonly string[] => Array.isArray(value);

/** The dtype that each wanted member must have, if any. */
function checkMembers(
  all: readonly ZipEntry[],
  members: LoadArchiveOptions["members"] = all.map(nameOf),
): Map<string, DType | undefined> {
  if (!isList(members)) checkRecord("loadArchive", "members, unless a list of names,", members);
  const wanted = new Map<string, DType | undefined>(
    isList(members) ? members.map((name) => [name, undefined]) : Object.entries(members),
  );
  const names = new Set(all.map(nameOf));
  for (const [name, dtype] of wanted) {
    if (dtype !== undefined) checkDType("loadArchive", dtype);
    if (names.has(name)) continue;
    throw new ArgumentError(`loadArchive: no member "${name}". The archive has ${showNames(all)}.`);
  }
  return wanted;
}

/** Adds to a complaint about one member's contents that the others can be had without it. */
function offerOthers(error: unknown, others: readonly ZipEntry[]): never {
  const Kind = [ArgumentError, DTypeError, UnsupportedError].find((kind) => error instanceof kind);
  if (!Kind || others.length === 0) throw error;
  const { message } = error as Error;
  throw new Kind(`${message} To leave it out, pass { members: ${showNames(others)} }.`);
}

/** The members that `members` names, each of which must have the dtype that it states. */
export function loadArchive<DTypes extends Readonly<Record<string, DType>>>(
  device: Device,
  bytes: Bytes,
  options: Omit<LoadArchiveOptions, "members"> & { readonly members: DTypes },
): Promise<Results<{ [Name in keyof DTypes]: GpuArray<DTypes[Name]> }>>;
/** The members that `members` lists. */
export function loadArchive<Name extends string>(
  device: Device,
  bytes: Bytes,
  options: Omit<LoadArchiveOptions, "members"> & { readonly members: readonly Name[] },
): Promise<Results<Record<Name, GpuArray>>>;
/** The arrays in a .npz file, by name. Disposing the result disposes them all. */
export function loadArchive(
  device: Device,
  bytes: Bytes,
  options?: LoadArchiveOptions,
): Promise<Results<Record<string, GpuArray>>>;
export async function loadArchive(
  device: Device,
  bytes: Bytes,
  options?: LoadArchiveOptions,
): Promise<Results<Record<string, GpuArray>>> {
  checkDevice("loadArchive", device);
  const source = checkSource("loadArchive", checkBytes("loadArchive", bytes));
  const { narrow, maxBytes } = withDefaults("loadArchive", options, {
    narrow: false,
    maxBytes: Math.max(DEFAULT_MAX_BYTES, source.size),
    members: undefined,
  });
  const all = await listMembers("loadArchive", source);
  const wanted = checkMembers(all, options?.members);
  const members = all.filter((member) => wanted.has(nameOf(member)));
  checkExpansion("loadArchive", members, maxBytes);
  const arrays = new Map<string, GpuArray>();
  const dispose = (): void => arrays.forEach((array) => array.dispose());
  try {
    for (const member of members) {
      const [name, operation] = [nameOf(member), within("loadArchive", member)];
      const file = await inHostMemory(operation, () => member.inflate(operation));
      const array = await upload(operation, device, file, narrow, wanted.get(name)).catch((error) =>
        offerOthers(
          error,
          members.filter((other) => other !== member),
        ),
      );
      arrays.set(name, array);
    }
  } catch (error) {
    dispose();
    throw error;
  }
  const methods = {
    [DISPOSE]: { value: dispose },
    ...(!arrays.has("dispose") && { dispose: { value: dispose } }),
  };
  return Object.defineProperties(Object.fromEntries(arrays), methods) as Results<
    Record<string, GpuArray>
  >;
}

/** The bytes of a .npz file that holds each array, as it is now, or string, under its name. */
export async function saveArchive(
  arrays: Readonly<Record<string, GpuArray | string>>,
  options?: SaveArchiveOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  checkRecord("saveArchive", "the arrays, by name,", arrays);
  const { compress } = withDefaults("saveArchive", options, {
    compress: false,
  });
  const files = await Promise.all(
    Object.entries(arrays).map(async ([name, member]) => {
      const operation = `saveArchive: ${JSON.stringify(name)}`;
      const file = typeof member === "string" ? encodeText(member) : download(operation, member);
      return [`${name}.npy`, await file] as const;
    }),
  );
  const { writeEntries } = await import("./zip.js");
  return inHostMemory("saveArchive", () => writeEntries(files, compress));
}
