// A launch crosses to an addon as one run of bytes, since N-API is slow for each separate value.
// In 32-bit words: the program, the groups along each axis, the number of buffers, the number of
// argument bytes, then the buffers. The argument bytes follow. include/gpuarray_launch.h reads it.
import type { Grid } from "../../ir/nodes.js";

const HEADER_WORDS = 6;

let words = new Uint32Array(0);
let bytes = new Uint8Array(0);

const sizeOf = (buffers: readonly number[], args: Uint8Array): number =>
  4 * (HEADER_WORDS + buffers.length) + args.length;

/** A command that lasts only until the next is written. */
export function writeCommand(
  program: number,
  buffers: readonly number[],
  args: Uint8Array,
  groups: Grid,
): Uint8Array {
  const size = sizeOf(buffers, args);
  if (size >= bytes.length) {
    words = new Uint32Array(size);
    bytes = new Uint8Array(words.buffer);
  }
  words[0] = program;
  words[1] = groups[0];
  words[2] = groups[1];
  words[3] = groups[2];
  words[4] = buffers.length;
  words[5] = args.length;
  for (let i = 0; i < buffers.length; i++) words[HEADER_WORDS + i] = buffers[i];
  bytes.set(args, size - args.length);
  return bytes;
}

/** Copies a launch now, for a command that is wanted later, once its program has a number. */
export function keepCommand(
  program: { readonly id: number },
  buffers: readonly number[],
  args: Uint8Array,
  groups: Grid,
): () => Uint8Array {
  const command = writeCommand(0, buffers, args, groups).slice(0, sizeOf(buffers, args));
  return () => {
    new Uint32Array(command.buffer, 0, 1)[0] = program.id;
    return command;
  };
}
