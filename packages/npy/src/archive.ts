// Named arrays in a .npz file, which is a zip archive of .npy files.
import { ArgumentError, type Device, type GpuArray, type Results } from "@gpuarray/core";
import {
  Reader,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  ZipWriter,
  type FileEntry,
} from "@zip.js/zip.js";
import { checkBytes, checkDevice, checkRecord, withDefaults, type Bytes } from "./arguments.js";
import { download, upload, type LoadOptions } from "./array.js";
import { HEAD_BYTES, isNpy } from "./header.js";
import { checkSource, readFrom, type ByteSource } from "./source.js";
import { openStored, type StoredArray } from "./stored.js";

/** The options of `loadArchive`. */
export interface LoadArchiveOptions extends LoadOptions {
  /** The most that all members together may expand to: 1 GiB, or the archive's size if larger. */
  readonly maxBytes?: number;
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

/** The options of `saveArchive`. */
export interface SaveArchiveOptions {
  /** Deflates the members, as `numpy.savez_compressed` does. */
  readonly compress?: boolean;
}

const DEFAULT_MAX_BYTES = 2 ** 30;

/** The earliest that zip can record. With a fixed date, equal arrays give equal files. */
const DATE = new Date(1980, 0, 1);

/** `Symbol.dispose`, or what compilers that lower `using` look for where it is missing. */
const DISPOSE = (Symbol.dispose as symbol | undefined) ?? Symbol.for("Symbol.dispose");

const nameOf = (member: FileEntry): string => member.filename.replace(/\.npy$/, "");

const rejectAsDamaged =
  (operation: string) =>
  (cause: unknown): never => {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new ArgumentError(
      `${operation}: the archive is truncated or damaged, or is no .npz file (${reason}).`,
      { cause },
    );
  };

class SourceReader extends Reader<ByteSource> {
  constructor(private readonly source: ByteSource) {
    super(source);
    this.size = source.size;
  }

  override async readUint8Array(index: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
    return new Uint8Array(await readFrom(this.source, index, length));
  }
}

const within = (operation: string, member: FileEntry): string =>
  `${operation}: ${JSON.stringify(member.filename)}`;

async function listMembers(operation: string, source: ByteSource): Promise<FileEntry[]> {
  if (isNpy(await readFrom(source, 0, HEAD_BYTES))) {
    const instead = operation.replace("Archive", "");
    throw new ArgumentError(`${operation}: this is a single .npy file. Use ${instead}.`);
  }
  const reader = new ZipReader(new SourceReader(source), {
    checkCrc32: true,
    strictness: "strict",
    // Names become keys, never paths.
    filenameValidation: "tolerant",
    useWebWorkers: false,
  });
  const entries = await reader.getEntries().catch(rejectAsDamaged(operation));
  const members = entries.filter((entry) => !entry.directory);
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

/** The reader stops a member that outgrows its declared size, so those sizes can be trusted. */
function checkExpansion(operation: string, members: readonly FileEntry[], maxBytes: number): void {
  const total = members.reduce((sum, member) => sum + member.uncompressedSize, 0);
  if (total <= maxBytes) return;
  throw new ArgumentError(
    `${operation}: the archive expands to ${total} bytes, over the limit of ${maxBytes}. ` +
      `If you trust it, raise maxBytes.`,
  );
}

const inflate = (operation: string, member: FileEntry): Promise<Uint8Array> =>
  member.getData(new Uint8ArrayWriter()).catch(rejectAsDamaged(operation));

/** Lists a .npz file's members, and inflates none of them. */
export async function openArchive(
  file: Bytes | ByteSource,
  options?: OpenArchiveOptions,
): Promise<ArchiveMember[]> {
  const source = checkSource("openArchive", file);
  const { maxBytes } = withDefaults("openArchive", options, {
    maxBytes: Math.max(DEFAULT_MAX_BYTES, source.size),
  });
  return (await listMembers("openArchive", source)).map((member) => ({
    name: nameOf(member),
    size: member.uncompressedSize,
    async open() {
      const operation = within("open", member);
      checkExpansion(operation, [member], maxBytes);
      return openStored(operation, await inflate(operation, member));
    },
  }));
}

/** The arrays in a .npz file, by name. Disposing the result disposes them all. */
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
  });
  const members = await listMembers("loadArchive", source);
  checkExpansion("loadArchive", members, maxBytes);
  const arrays = new Map<string, GpuArray>();
  const dispose = (): void => arrays.forEach((array) => array.dispose());
  try {
    for (const member of members) {
      const operation = within("loadArchive", member);
      arrays.set(
        nameOf(member),
        upload(operation, device, await inflate(operation, member), narrow),
      );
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

/** The bytes of a .npz file that holds each array, as it is now, under its name. */
export async function saveArchive(
  arrays: Readonly<Record<string, GpuArray>>,
  options?: SaveArchiveOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  checkRecord("saveArchive", "the arrays, by name,", arrays);
  const { compress } = withDefaults("saveArchive", options, {
    compress: false,
  });
  const named = Object.entries(arrays);
  const files = await Promise.all(
    named.map(([name, array]) => download(`saveArchive: ${JSON.stringify(name)}`, array)),
  );
  const writer = new ZipWriter(new Uint8ArrayWriter(), {
    level: compress ? 6 : 0,
    lastModDate: DATE,
    extendedTimestamp: false,
    useWebWorkers: false,
  });
  for (const [i, [name]] of named.entries()) {
    await writer.add(`${name}.npy`, new Uint8ArrayReader(files[i]));
  }
  return writer.close();
}
