// A file that is read a piece at a time.
import { ArgumentError } from "@gpuarray/core";
import { checkBytes, type Bytes } from "./arguments.js";

/** A file whose bytes are fetched on demand: from a disk, a `Blob` or a server. */
export interface ByteSource {
  readonly size: number;
  /** The bytes from `start` up to `stop`, which lie within `size`. */
  read(start: number, stop: number): Promise<Uint8Array>;
}

const isSource = (file: Bytes | ByteSource): file is ByteSource =>
  typeof (file as Partial<ByteSource> | undefined)?.read === "function";

export function checkSource(operation: string, file: Bytes | ByteSource): ByteSource {
  if (isSource(file)) {
    if (Number.isSafeInteger(file.size) && file.size >= 0) return file;
    throw new ArgumentError(`${operation}: a source's size counts bytes, but is ${file.size}.`);
  }
  const bytes = checkBytes(operation, file);
  return {
    size: bytes.length,
    read: (start, stop) => Promise.resolve(bytes.subarray(start, stop)),
  };
}

/** `length` bytes from `start`, or as many as there are before the end. */
export async function readFrom(
  source: ByteSource,
  start: number,
  length: number,
): Promise<Uint8Array> {
  const stop = Math.min(start + length, source.size);
  if (stop <= start) return new Uint8Array();
  const bytes = await source.read(start, stop);
  if (bytes.length === stop - start) return bytes;
  throw new ArgumentError(
    `read: asked for ${stop - start} bytes at ${start}, and got ${bytes.length}. ` +
      `Leave the file unchanged while it is open.`,
  );
}
