// What the calling thread and the workers say to each other. The leader takes every command in
// order, and alone grows the memory. Helpers hear from it through the start of that memory.

export const PAGE = 65_536;

/** Where the leader puts a launch's addresses and arguments. */
export const LAUNCH_AT = 256;

/** The heap leaves this much free at each end, for the above and for loads that reach a little past a buffer. */
export const MARGIN = 2 * PAGE;

/** The words before a launch's addresses and arguments, in a batch. */
export const HEADER = {
  words: 0,
  program: 1,
  code: 2,
  codeBytes: 3,
  scratch: 4,
  scratchBytes: 5,
  groupsX: 6,
  groupsY: 7,
  length: 8,
} as const;

export type Command =
  | { readonly kind: "lead"; readonly threads: number }
  | { readonly kind: "help"; readonly memory: WebAssembly.Memory; readonly index: number }
  | { readonly kind: "grow"; readonly pages: number }
  | { readonly kind: "write"; readonly address: number; readonly bytes: Uint8Array }
  | { readonly kind: "launch"; readonly batch: Uint32Array }
  | { readonly kind: "release" }
  | { readonly kind: "startTiming" }
  // Each of these has one answer.
  | { readonly kind: "read"; readonly address: number; readonly length: number }
  | { readonly kind: "stopTiming" };

export type Reply =
  | { readonly kind: "ready"; readonly mostPages: number; readonly memory?: WebAssembly.Memory }
  /** Nothing stands for bytes that there was no room to copy. */
  | { readonly kind: "answer"; readonly value: ArrayBuffer | number[] | undefined }
  | { readonly kind: "failure"; readonly message: string; readonly isOfMemory: boolean };

/** A worker, from outside. */
export interface Thread {
  post(command: Command, transfer?: ArrayBuffer[]): void;
  /** Whether it keeps the process from ending. */
  hold(isHeld: boolean): void;
  terminate(): void;
}

/** Starts a worker. If it dies, or cannot start, `hear` gets a failure. */
export type Spawn = (hear: (reply: Reply) => void) => Thread;
