import { CompileError, OutOfMemoryError, type GpuArrayError } from "@gpuarray/core";
import type { Backend, BackendDescription, Grid, Kernel } from "@gpuarray/core/backend";
import assemble from "watr/compile";
import type { Crew } from "./crew.js";
import { describe } from "./description.js";
import { Heap } from "./heap.js";
import { printModule, scratchBytesOf } from "./print/module.js";
import { HEADER, MARGIN, PAGE, type Command } from "./protocol.js";

/** A module's bytes lie in the heap, from where each worker compiles them when it first needs them. */
interface Program {
  readonly id: number;
  readonly code: number;
  readonly codeBytes: number;
  readonly scratchBytes: number;
}

/** A batch is sent when the calling code yields, or has this many words. */
const BATCH_WORDS = 1024;

/** Apart by so much, two workers' scratch shares no cache line. */
const GRAIN = 256;

/** Below this lie code and scratch, so that kernels still compile when core's pool holds all the rest. */
const ARRAYS_AT = 2 ** 25;

const inGrains = (bytes: number): number => Math.ceil(bytes / GRAIN) * GRAIN;

/** It keeps the books of the memory, but only workers touch it. A buffer is an address. */
export class WasmBackend implements Backend<number, Program> {
  readonly description: BackendDescription;
  readonly lost: Promise<GpuArrayError>;
  readonly #heap: Heap;
  readonly #reserve = new Heap(MARGIN, ARRAYS_AT);
  readonly #batch = new Uint32Array(BATCH_WORDS + MARGIN / 4);
  readonly #batchBytes = new Uint8Array(this.#batch.buffer);
  #batched = 0;
  #isFlushDue = false;
  #pages = 0;
  #programs = 0;
  #scratch: { readonly address: number; readonly bytesEach: number } | undefined;

  constructor(
    private readonly crew: Crew,
    private readonly threads: number,
    private readonly mostPages: number,
  ) {
    this.description = describe(threads);
    this.lost = crew.lost;
    this.#heap = new Heap(ARRAYS_AT, mostPages * PAGE - MARGIN);
  }

  allocate(bytes: number): number {
    return this.#reach(this.#heap.take(bytes), bytes);
  }

  #allocateOwn(bytes: number): number {
    return this.#reach(this.#reserve.take(bytes) ?? this.#heap.take(bytes), bytes);
  }

  /** Grows the memory to hold what a heap has given. */
  #reach(address: number | undefined, bytes: number): number {
    this.crew.check();
    if (address === undefined)
      throw new OutOfMemoryError(
        `No room for ${bytes} bytes in WebAssembly's ${this.mostPages * PAGE}.`,
      );
    const pages = Math.ceil((address + bytes + MARGIN) / PAGE);
    if (pages > this.#pages) this.#tell({ kind: "grow", pages: (this.#pages = pages) });
    return address;
  }

  /** Whatever gets the place next comes later in the queue. */
  free(address: number): void {
    (address < ARRAYS_AT ? this.#reserve : this.#heap).giveBack(address);
  }

  write(address: number, given: Uint8Array): void {
    this.crew.check();
    const bytes = new Uint8Array(given);
    this.#tell({ kind: "write", address, bytes }, [bytes.buffer]);
  }

  async read(buffer: number, byteOffset: number, length: number): Promise<ArrayBuffer> {
    this.flush();
    const bytes = await this.crew.ask<ArrayBuffer | undefined>({
      kind: "read",
      address: buffer + byteOffset,
      length,
    });
    if (bytes) return bytes;
    throw new OutOfMemoryError(`No room on the host for the ${length} bytes of a read.`);
  }

  print(kernel: Kernel): string {
    return printModule(kernel, this.threads > 1);
  }

  compile(source: string, kernel: Kernel): Program {
    let bytes: Uint8Array;
    try {
      bytes = assemble(source) as Uint8Array;
    } catch (error) {
      throw new CompileError(kernel.name, String(error), source);
    }
    const scratchBytes = inGrains(scratchBytesOf(source));
    if (scratchBytes > (this.#scratch?.bytesEach ?? 0)) {
      const address = this.#allocateOwn(scratchBytes * this.threads);
      if (this.#scratch) this.free(this.#scratch.address);
      this.#scratch = { address, bytesEach: scratchBytes };
    }
    const code = this.#allocateOwn(inGrains(bytes.length));
    this.write(code, bytes);
    return { id: ++this.#programs, code, codeBytes: bytes.length, scratchBytes };
  }

  release({ code }: Program): void {
    this.#tell({ kind: "release" });
    this.free(code);
  }

  launch(
    program: Program,
    buffers: readonly number[],
    args: Uint8Array,
    [groupsX, groupsY]: Grid,
  ): void {
    this.crew.check();
    const [batch, start] = [this.#batch, this.#batched];
    const argumentsAt = start + HEADER.length + 4 * Math.ceil(buffers.length / 4);
    this.#batched = argumentsAt + Math.ceil(args.length / 4);
    batch[start + HEADER.words] = this.#batched - start;
    batch[start + HEADER.program] = program.id;
    batch[start + HEADER.code] = program.code;
    batch[start + HEADER.codeBytes] = program.codeBytes;
    batch[start + HEADER.scratch] = this.#scratch?.address as number;
    batch[start + HEADER.scratchBytes] = program.scratchBytes;
    batch[start + HEADER.groupsX] = groupsX;
    batch[start + HEADER.groupsY] = groupsY;
    batch.set(buffers, start + HEADER.length);
    this.#batchBytes.set(args, 4 * argumentsAt);
    if (this.#batched >= BATCH_WORDS) return this.flush();
    if (!this.#isFlushDue) queueMicrotask(this.#flushWhenDue);
    this.#isFlushDue = true;
  }

  startTiming(): () => Promise<number[]> {
    this.#tell({ kind: "startTiming" });
    return () => {
      this.flush();
      return this.crew.ask({ kind: "stopTiming" });
    };
  }

  flush(): void {
    if (this.#batched > 0)
      this.crew.tell({ kind: "launch", batch: this.#batch.slice(0, this.#batched) });
    this.#batched = 0;
  }

  async synchronize(): Promise<void> {
    await this.read(0, 0, 0);
  }

  dispose(): void {
    this.#batched = 0;
    this.crew.end();
  }

  readonly #flushWhenDue = (): void => {
    this.#isFlushDue = false;
    this.flush();
  };

  #tell(command: Command, transfer?: ArrayBuffer[]): void {
    this.flush();
    this.crew.tell(command, transfer);
  }
}
