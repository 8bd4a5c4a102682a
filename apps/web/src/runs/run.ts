// The page's side of a run, which has a worker to itself.
import { messageOf } from "../dom.js";
import type { Backend } from "../workers/backends.js";
import { connect } from "../workers/remote.js";
import type { JobService } from "./job.js";

/** What is particular to the suite or to the benchmark. */
export interface Panel<Options, Result> {
  /** A worker that calls `serveJob`. */
  readonly Worker: new () => Worker;
  readonly outcomes: readonly string[];
  optionsWith(filter: RegExp): Options;
  /** Clears the results, and makes room for these steps. */
  prepare(names: readonly string[]): void;
  /** Shows a result. Gives which of `outcomes` it is, and any text for the report. */
  add(result: Result, index: number): { outcome: string; remark?: string };
}

export class Run<Options, Result> {
  names: readonly string[] = [];
  done = 0;
  isOver = false;
  /** What ended the run, if an error did. */
  problem = "";
  readonly remarks: string[] = [];
  readonly #counts: Map<string, number>;
  readonly #stop = new AbortController();

  constructor(
    private readonly panel: Panel<Options, Result>,
    private readonly onChange: () => void,
  ) {
    this.#counts = new Map(panel.outcomes.map((outcome) => [outcome, 0]));
  }

  /** The step that is under way, or that was when the run ended. */
  get current(): string | undefined {
    return this.names.at(this.done);
  }

  get tally(): string {
    return Array.from(this.#counts, ([outcome, count]) => `${count} ${outcome}`).join(", ");
  }

  get isStopped(): boolean {
    return this.#stop.signal.aborted;
  }

  stop(): void {
    this.#stop.abort();
    this.onChange();
  }

  /** The run is over only once the device is free for another. */
  async perform(backend: Backend, options: Options): Promise<void> {
    const { panel } = this;
    const stopping = new Promise<undefined>((resolve) => {
      this.#stop.signal.onabort = () => resolve(undefined);
    });
    const life = new AbortController();
    const { signal } = life;
    panel.prepare([]);
    this.onChange();
    try {
      const job = await Promise.race([
        connect<JobService<Options, Result>>(new panel.Worker(), { backend, options }, { signal }),
        stopping,
      ]);
      if (!job) return;
      panel.prepare((this.names = await job.list()));
      while (this.current !== undefined && !this.isStopped) {
        this.onChange();
        const result = await Promise.race([job.run(this.done), stopping]);
        if (result) this.#add(result);
      }
      // Ending the worker stops its own workers too, but WebGPU cannot take back what it was given.
      if (this.isStopped && backend === "webgpu") await job.halt();
    } catch (error) {
      this.problem = messageOf(error);
    } finally {
      life.abort();
      this.isOver = true;
      this.onChange();
    }
  }

  #add(result: Result): void {
    const { outcome, remark } = this.panel.add(result, this.done++);
    this.#counts.set(outcome, (this.#counts.get(outcome) ?? 0) + 1);
    if (remark) this.remarks.push(remark);
  }
}
