// Named arrays in a .npz file, which is a zip archive of .npy files.
import { ArgumentError, type Device, type GpuArray, type Results } from "@gpuarray/core";
import {
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  ZipWriter,
  type FileEntry,
} from "@zip.js/zip.js";
import { checkBytes, checkDevice, checkRecord, withDefaults, type Bytes } from "./arguments.js";
import { download, upload, type LoadOptions } from "./array.js";
import { isNpy } from "./header.js";

export interface LoadArchiveOptions extends LoadOptions {
  /** The most that all members together may expand to: 1 GiB, or the archive's size if larger. */
  readonly maxBytes?: number;
}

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

/** The reader stops a member that outgrows its declared size, so those sizes can be trusted. */
async function listMembers(file: Uint8Array, maxBytes: number): Promise<FileEntry[]> {
  if (isNpy(file)) throw new ArgumentError("loadArchive: this is a single .npy file. Use load.");
  const reader = new ZipReader(new Uint8ArrayReader(file), {
    checkCrc32: true,
    strictness: "strict",
    // Names become keys, never paths.
    filenameValidation: "tolerant",
    useWebWorkers: false,
  });
  const entries = await reader.getEntries().catch(rejectAsDamaged("loadArchive"));
  const members = entries.filter((entry) => !entry.directory);
  const total = members.reduce((sum, member) => sum + member.uncompressedSize, 0);
  if (total > maxBytes) {
    throw new ArgumentError(
      `loadArchive: the archive expands to ${total} bytes, over the limit of ${maxBytes}. ` +
        `If you trust it, raise maxBytes.`,
    );
  }
  return members;
}

/** The arrays in a .npz file, by name. Disposing the result disposes them all. */
export async function loadArchive(
  device: Device,
  bytes: Bytes,
  options?: LoadArchiveOptions,
): Promise<Results<Record<string, GpuArray>>> {
  checkDevice("loadArchive", device);
  const file = checkBytes("loadArchive", bytes);
  const { narrow, maxBytes } = withDefaults("loadArchive", options, {
    narrow: false,
    maxBytes: Math.max(DEFAULT_MAX_BYTES, file.length),
  });
  const arrays = new Map<string, GpuArray>();
  const dispose = (): void => arrays.forEach((array) => array.dispose());
  try {
    for (const member of await listMembers(file, maxBytes)) {
      const operation = `loadArchive: ${JSON.stringify(member.filename)}`;
      if (arrays.has(nameOf(member))) {
        throw new ArgumentError(`${operation}: two members have this name. Rename one.`);
      }
      const npy = await member.getData(new Uint8ArrayWriter()).catch(rejectAsDamaged(operation));
      arrays.set(nameOf(member), upload(operation, device, npy, narrow));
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
