// Runs launches. Each worker that takes part claims a few groups at a time, until none are left.
import { HEADER, LAUNCH_AT, PAGE } from "../protocol.js";

type Run = (launch: number, scratch: number, groupX: number, lastX: number, groupY: number) => void;

interface Compiled {
  readonly run: Run;
  /** How long its last launch took for each group, in milliseconds. */
  pace: number;
}

/** The words at the start of the memory. Those that change during a launch have cache lines of their own. */
const CONTROL = {
  /** Odd while helpers may join a launch. */
  epoch: 0,
  pages: 1,
  generation: 2,
  claims: 3,
  header: 4,
  next: 16,
  helping: 32,
  length: 48,
} as const;

/** Waking a helper takes about this long, so shorter launches are the leader's alone. */
const WAKING_MILLISECONDS = 0.04;

/** A worker looks this often before it sleeps, since launches tend to follow each other. */
const SPINS = 2000;

/** So many claims for each worker even out their shares. */
const CLAIMS_EACH = 16;

export class Runner {
  /** The milliseconds of each launch, while they are being timed. */
  times: number[] | undefined;
  readonly #programs = new Map<number, Compiled>();
  #control: Int32Array;
  #generation = 0;

  constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly index: number,
    private readonly threads = 1,
  ) {
    this.#control = new Int32Array(memory.buffer, 0, CONTROL.length);
  }

  bytesAt(address: number, length: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address, length);
  }

  grow(pages: number): void {
    this.memory.grow(pages - this.memory.buffer.byteLength / PAGE);
    this.#control = new Int32Array(this.memory.buffer, 0, CONTROL.length);
    this.#control[CONTROL.pages] = pages;
  }

  /** Core releases programs all at once, and seldom. Any that is launched again is compiled again. */
  forgetPrograms(): void {
    this.#control[CONTROL.generation]++;
  }

  launchAll(batch: Uint32Array): void {
    const launch = new Uint32Array(this.memory.buffer, LAUNCH_AT, batch.length);
    for (let at = 0; at < batch.length; at += batch[at + HEADER.words]) {
      this.#control.set(batch.subarray(at, at + HEADER.length), CONTROL.header);
      launch.set(batch.subarray(at + HEADER.length, at + batch[at + HEADER.words]));
      this.#lead();
    }
  }

  /** It never returns. If it fails, it stays among those helping, so the leader never takes the launch for done. */
  help(): never {
    const control = this.#control;
    for (let seen = 0; ;) {
      this.#waitWhile(CONTROL.epoch, seen);
      Atomics.add(control, CONTROL.helping, 1);
      // The leader changes nothing until this is past its launch, whichever that is by now.
      seen = Atomics.load(control, CONTROL.epoch);
      if (seen & 1) {
        // Growing by nothing brings this thread's view of the memory up to date.
        if (this.memory.buffer.byteLength < control[CONTROL.pages] * PAGE) this.memory.grow(0);
        const { run } = this.#program();
        while (this.#runSome(run));
      }
      Atomics.sub(control, CONTROL.helping, 1);
      Atomics.notify(control, CONTROL.helping);
    }
  }

  #header(word: number): number {
    return this.#control[CONTROL.header + word] >>> 0;
  }

  #lead(): void {
    const control = this.#control;
    const program = this.#program();
    const groups = this.#header(HEADER.groupsX) * this.#header(HEADER.groupsY);
    const claims = Math.min(groups, CLAIMS_EACH * this.threads);
    control[CONTROL.claims] = claims;
    control[CONTROL.next] = 0;
    const start = performance.now();
    let mayOpen = this.threads > 1 && claims > 1;
    let isOpen = false;
    do {
      if (
        mayOpen &&
        Math.max(program.pace * groups, performance.now() - start) > WAKING_MILLISECONDS
      ) {
        [mayOpen, isOpen] = [false, true];
        Atomics.add(control, CONTROL.epoch, 1);
        Atomics.notify(control, CONTROL.epoch, claims - 1);
      }
    } while (this.#runSome(program.run));
    if (isOpen) {
      Atomics.add(control, CONTROL.epoch, 1);
      for (let busy; (busy = Atomics.load(control, CONTROL.helping)) > 0;)
        this.#waitWhile(CONTROL.helping, busy);
    }
    const milliseconds = performance.now() - start;
    program.pace = milliseconds / groups;
    this.times?.push(milliseconds);
  }

  /** Claims some groups and runs them, unless there are none left. */
  #runSome(run: Run): boolean {
    const [claim, claims] = [
      Atomics.add(this.#control, CONTROL.next, 1),
      this.#control[CONTROL.claims],
    ];
    if (claim >= claims) return false;
    const width = this.#header(HEADER.groupsX);
    const groups = width * this.#header(HEADER.groupsY);
    const scratch = this.#header(HEADER.scratch) + this.index * this.#header(HEADER.scratchBytes);
    const stop = Math.floor(((claim + 1) * groups) / claims);
    for (let group = Math.floor((claim * groups) / claims); group < stop;) {
      const x = group % width;
      const count = Math.min(stop - group, width - x);
      run(LAUNCH_AT, scratch, x, x + count, Math.floor(group / width));
      group += count;
    }
    return true;
  }

  #program(): Compiled {
    if (this.#generation !== this.#control[CONTROL.generation]) this.#programs.clear();
    this.#generation = this.#control[CONTROL.generation];
    const id = this.#header(HEADER.program);
    const known = this.#programs.get(id);
    if (known) return known;
    const bytes = this.bytesAt(this.#header(HEADER.code), this.#header(HEADER.codeBytes)).slice();
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), {
      env: { memory: this.memory },
    });
    const program = { run: exports.run as Run, pace: Infinity };
    this.#programs.set(id, program);
    return program;
  }

  #waitWhile(word: number, value: number): void {
    for (let spins = 0; Atomics.load(this.#control, word) === value; spins++)
      if (spins >= SPINS) Atomics.wait(this.#control, word, value);
  }
}
