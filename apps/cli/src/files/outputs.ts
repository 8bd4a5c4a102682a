// Output files, which take the place of what was there only once all of them are whole.
import { randomUUID } from "node:crypto";
import { constants, rmSync, type Stats } from "node:fs";
import { access, open, realpath, rename, stat, type FileHandle } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { concerning, UsageError } from "../errors.js";
import { formatOf, type Matrix, type Rows } from "./formats.js";

/** Takes a matrix's rows in order. */
export type RowWriter = (rows: Rows) => Promise<void>;

interface Output {
  readonly name: string;
  readonly target: string;
  /** Where the bytes go meanwhile. A device or a pipe has no such place. */
  readonly draft: string | undefined;
  readonly file: FileHandle;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const statIfThere = (path: string): Promise<Stats | undefined> =>
  stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return undefined;
    throw error;
  });

export class Outputs implements AsyncDisposable {
  readonly #outputs: Output[] = [];

  constructor(private readonly inputs: readonly { readonly path: string }[]) {
    process.once("exit", this.#removeDrafts);
    for (const signal of SIGNALS) process.once(signal, this.#onSignal);
  }

  /** Starts a file, so that a bad path is refused before the work and not after it. */
  async create(name: string, matrix: Matrix): Promise<RowWriter> {
    const writing = <T>(work: () => Promise<T>): Promise<T> =>
      concerning(`cannot write ${name}`, work);
    const [format, file] = await writing(
      async () => [formatOf(name), await this.#open(name)] as const,
    );
    await writing(() => file.writeFile(format.start(matrix)));
    return (rows) => writing(() => file.writeFile(format.encode(matrix, rows)));
  }

  async commit(): Promise<void> {
    for (const { name, file } of this.#outputs)
      await concerning(`cannot write ${name}`, () => file.close());
    for (const { name, draft, target } of this.#outputs)
      if (draft) await concerning(`cannot write ${name}`, () => rename(draft, target));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled(this.#outputs.map(({ file }) => file.close()));
    this.#removeDrafts();
    process.off("exit", this.#removeDrafts);
    for (const signal of SIGNALS) process.off(signal, this.#onSignal);
  }

  async #open(name: string): Promise<FileHandle> {
    if (name === "") throw new UsageError("the name is empty.");
    const old = await statIfThere(name);
    if (old?.isDirectory() || /[\\/]$/.test(name))
      throw new UsageError("this is a folder. Name a file in it.");
    // The shell may have pointed a stream at a file, which is then not ours to replace.
    if (old && (!old.isFile() || /^\/dev\/(std|fd\/)/.test(name))) {
      const file = await open(name, "a");
      this.#outputs.push({ name, target: name, draft: undefined, file });
      return file;
    }
    if (old) await this.#checkReplaceable(name, old);
    const target = old ? await realpath(name) : join(await realpath(dirname(name)), basename(name));
    if (this.#outputs.some((output) => output.target === target))
      throw new UsageError("two outputs have this name. Give each its own.");
    const draft = join(dirname(target), `.gpuarray-${randomUUID()}.tmp`);
    const file = await open(draft, "wx", old?.mode);
    this.#outputs.push({ name, target, draft, file });
    return file;
  }

  async #checkReplaceable(name: string, old: Stats): Promise<void> {
    for (const { path } of this.inputs) {
      const { dev, ino } = await stat(path);
      if (dev === old.dev && ino === old.ino)
        throw new UsageError(`that would overwrite the input ${path}. Choose another name.`);
    }
    // Renaming would get around a file's own protection.
    await access(name, constants.W_OK);
  }

  readonly #removeDrafts = (): void => {
    for (const { draft } of this.#outputs) if (draft) rmSync(draft, { force: true });
  };

  readonly #onSignal = (signal: NodeJS.Signals): void => {
    this.#removeDrafts();
    process.kill(process.pid, signal);
  };
}
