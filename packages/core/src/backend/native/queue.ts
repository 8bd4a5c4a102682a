// What a native backend's addon provides. The headers in include/ help to implement it.
import type { ProgramFacts } from "../contract.js";
import type { Fences } from "./completions.js";

/** A driver's in-order queue. Numbers stand for its handles. */
export interface NativeQueue extends Fences {
  allocate(bytes: number): number;
  free(buffer: number): void;

  /** Page-locked host memory: the only kind that a driver copies without blocking. */
  allocateStaging(bytes: number): number;
  freeStaging(staging: number): void;
  /** Copies `bytes` into `staging` now, and queues their copy to the buffer. */
  upload(buffer: number, byteOffset: number, staging: number, bytes: Uint8Array): void;
  download(staging: number, buffer: number, byteOffset: number, byteLength: number): void;
  /** Copies the start of `staging`, once its download is done. */
  collect(staging: number, into: Uint8Array): void;
  /** Readies fresh memory for `collect`, which would fault on each page. It may overwrite it. */
  populate(bytes: Uint8Array): void;

  /** Takes a command, as commands.ts writes it. */
  launch(command: Uint8Array): void;
  /** Gives a timer. */
  launchTimed(command: Uint8Array): number;
  /** Ends a timer whose launch is done, and gives its milliseconds. */
  takeTime(timer: number): number;
  inspect(program: number): Omit<ProgramFacts, "binary">;
  binary(program: number): Uint8Array;
  release(program: number): void;

  close(): void;
}

/**
 * What an addon's errors say of themselves, in their `code`. The message of an `"argument"` error is
 * a clause on what is wrong with a handle that the user gave.
 */
export type NativeErrorCode = "unavailable" | "argument" | "memory" | "compile" | "lost" | "driver";

/** The kind of failure that an addon threw. */
export const codeOf = (error: unknown): NativeErrorCode | undefined =>
  (error as { code?: NativeErrorCode }).code;
