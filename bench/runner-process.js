// A runner is a process that speaks lines of JSON. It first gives its `device` and `versions`. Then
// for each task it checks the result, times it if the task has `batchMilliseconds`, and replies with
// `microseconds`, `extraBytes`, `skipped` or an `error`, which is `fatal` if the device is lost.
// Tasks come on stdin, and replies go to descriptor 3, because libraries print to stdout.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/** A runner that dies more often than this is not started again. */
const RESTARTS = 2;

export class RunnerProcess {
  /** The runner's device and versions, once it has started. */
  about;
  #command;
  #limitSeconds;
  #child;
  #lines;
  #complaint = "";
  #deaths = [];

  constructor(command, limitSeconds) {
    this.#command = command;
    this.#limitSeconds = limitSeconds;
  }

  /** The reply to a task. A runner that crashes or hangs loses that task alone. */
  async ask(task) {
    if (this.#deaths.length > (this.about ? RESTARTS : 0)) return { error: this.#deaths.at(-1) };
    try {
      if (!this.#child) await this.#start();
      this.#child.stdin.write(`${JSON.stringify(task)}\n`);
      const { fatal, ...reply } = await this.#reply();
      if (fatal) throw new Error(reply.error);
      return reply;
    } catch (error) {
      this.#deaths.push(error.message);
      this.stop();
      return { error: error.message };
    }
  }

  stop() {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }

  async #start() {
    const [program, ...args] = this.#command;
    this.#complaint = "";
    // Compiled PyTorch has a process for each workload, which need no pools of their own.
    const env = { ...process.env, TORCHINDUCTOR_COMPILE_THREADS: "1" };
    const stdio = ["pipe", "ignore", "pipe", "pipe"];
    const child = (this.#child = spawn(program, args, { env, stdio }));
    const complain = (text) => (this.#complaint = `${this.#complaint}\n${text}`.slice(-2000));
    child.on("error", (error) => complain(error.message));
    child.stderr.on("data", complain);
    // A broken pipe shows as the end of the replies.
    child.stdin.on("error", () => {});
    const closed = new Promise((resolve) => child.on("close", (...how) => resolve(how)));
    const lines = createInterface({ input: child.stdio[3] });
    this.#lines = async function* () {
      yield* lines;
      const [status, signal] = await closed;
      const last = this.#complaint.split("\n").findLast((line) => /error|ENOENT/i.test(line));
      throw new Error(last?.trim() ?? `ended with ${signal ?? `status ${status}`}`);
    }.call(this);
    this.about = await this.#reply();
  }

  async #reply() {
    let timer;
    const limit = new Promise((_, reject) => {
      const late = new Error(`killed after ${this.#limitSeconds} s`);
      timer = setTimeout(reject, 1000 * this.#limitSeconds, late);
    });
    const { value } = await Promise.race([this.#lines.next(), limit]).finally(() =>
      clearTimeout(timer),
    );
    return JSON.parse(value);
  }
}
