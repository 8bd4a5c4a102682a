import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Compilation } from "../backend/contract.js";
import { stopAtExit } from "./exit.js";

/** A compilation on a thread of its own. */
export interface CompileJob<Result> {
  endsWithin(milliseconds: number): boolean;
  /** Waits for it, and gives its result or throws its error, once. */
  take(): Result;
  /** Waits for it, and frees its result. */
  drop(): void;
}

const POLL_MILLISECONDS = 1;

/** Long enough for a kernel to compile, and short enough not to pass for a hang. */
const EXIT_MILLISECONDS = 10_000;

/** Runs a native compiler's jobs side by side, and keeps each until `compile` takes it. */
export class Precompiler<Result> {
  /** The sources that have had no thread yet. */
  readonly #queued = new Set<string>();
  readonly #running = new Map<string, CompileJob<Result>>();
  readonly #ended = new Map<string, CompileJob<Result>>();
  #isClosed = false;

  /** `start` gives undefined for a source that needs no compiling. */
  constructor(
    private readonly start: (compilation: Compilation) => CompileJob<Result> | undefined,
    private readonly threads = availableParallelism(),
  ) {
    stopAtExit(this, Precompiler.#rest);
  }

  static #rest(this: void, precompiler: Precompiler<unknown>): void {
    precompiler.#running.forEach((job) => job.endsWithin(EXIT_MILLISECONDS));
  }

  /** For `Backend.precompile`. */
  run(compilations: readonly Compilation[]): void {
    const batch = this.#enqueue(compilations);
    while (this.#advance(batch)) {
      const [oldest] = this.#running.values();
      oldest.endsWithin(POLL_MILLISECONDS);
    }
  }

  /** For `precompileAsync`. It polls, since a thread could not know whether its worker is still there. */
  async runAsync(compilations: readonly Compilation[]): Promise<void> {
    const batch = this.#enqueue(compilations);
    while (this.#advance(batch)) await sleep(POLL_MILLISECONDS);
    if (this.#isClosed) this.#dropEnded();
  }

  /** Whether `take` has a job for this source. */
  has(source: string): boolean {
    return this.#running.has(source) || this.#ended.has(source);
  }

  /** Waits for the source's job. If none has started, none will, and the caller must compile it. */
  take(source: string): Result | undefined {
    const job = this.#running.get(source) ?? this.#ended.get(source);
    for (const stage of [this.#queued, this.#running, this.#ended]) stage.delete(source);
    return job?.take();
  }

  /** Starts no more. A running job cannot be stopped, so the call that waits for it frees it. */
  close(): void {
    this.#isClosed = true;
    this.#queued.clear();
    this.#dropEnded();
  }

  /** The longest go first, so that none of them is left to run alone at the end. */
  #enqueue(compilations: readonly Compilation[]): Compilation[] {
    if (this.#isClosed) return [];
    for (const { source } of compilations) if (!this.has(source)) this.#queued.add(source);
    return [...compilations].sort((a, b) => b.source.length - a.source.length);
  }

  /** Gives free threads to the batch, and says whether any of it is still to end. */
  #advance(batch: readonly Compilation[]): boolean {
    for (const [source, job] of this.#running) {
      if (!job.endsWithin(0)) continue;
      this.#running.delete(source);
      this.#ended.set(source, job);
    }
    for (const compilation of batch) {
      if (this.#running.size >= this.threads) break;
      if (this.#queued.delete(compilation.source)) this.#tryToStart(compilation);
    }
    return batch.some(({ source }) => this.#queued.has(source) || this.#running.has(source));
  }

  #tryToStart(compilation: Compilation): void {
    try {
      const job = this.start(compilation);
      if (job) this.#running.set(compilation.source, job);
    } catch {
      // `compile` needs no thread, and reports a driver's failure.
    }
  }

  #dropEnded(): void {
    this.#ended.forEach((job) => job.drop());
    this.#ended.clear();
  }
}
