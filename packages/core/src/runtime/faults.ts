// Late errors. A kernel that meets a bad index writes its launch's serial number to a log on the
// device. On the host, each allocation knows which of those launches its contents came from.
// Errors that the host hears of, such as a late verdict from a compiler, travel the same way.
import type { Complaint, IndexChecker } from "../api/launch.js";
import type { Backend } from "../backend/contract.js";
import { ArgumentError, IndexError, type GpuArrayError } from "../errors.js";
import { when } from "../ir/control.js";
import { constant } from "../ir/machine.js";
import type { Storage } from "../ir/storage.js";
import { asIndex } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { UnreportedErrors } from "./unreported.js";

/** A set of checked launches: one launch, or the union of two sets. */
export interface Taint {
  /** The serial number of the latest launch in the set. */
  readonly newest: number;
  /** Dropped once the verdict is in. */
  parts?: readonly [Taint, Taint];
  /** A failure in the set, once the log has been read that far. */
  verdict?: GpuArrayError;
}

type Outcome = Promise<GpuArrayError | undefined>;

// The log, in uint32 words: the latest failed serial, the number of failures, then the entries.
const [LATEST, COUNT, HEADER] = [0, 1, 2];
/** The serial, the operation, the index in two words with its sign, and the length in two. */
const ENTRY = 7;
/** The log is read after this many checked launches at the latest, so it never overflows. */
const CAPACITY = 255;
const LOG_BYTES = 7168;

/** The kernel's side of the log. `serial` counts from the last time that the log was read. */
export function logFault(
  log: Storage,
  serial: Value,
  operation: Value,
  index: Value,
  length: Value,
): void {
  const at = (word: number): Value => constant(word, "int32");
  const words = (x: Value): Value[] => [x.astype("uint32"), x.astype("uint64").shr(32)];
  // Launches run in order, so exactly one thread of a failing launch raises the latest serial.
  when(log.update("max", at(LATEST), serial).lt(serial), () => {
    const slot = log.update("add", at(COUNT), 1).astype("int32");
    const entry = [serial, operation, ...words(index), index.lt(0), ...words(length)];
    entry.forEach((word, i) => log.store(slot.mul(ENTRY).add(HEADER + i), [word]));
  });
}

export function indexChecker(log: Storage, serial: Value, operation: Value): IndexChecker {
  return {
    check(given, length) {
      const isNegative = given.lt(0);
      const isValid = given.lt(length).and(given.ge(length.neg()));
      when(isValid.not(), () => logFault(log, serial, operation, given, length));
      const index = asIndex(isValid.select(given, 0), length);
      return {
        index: asIndex(isValid.and(isNegative).select(index.add(length), index), length),
        isValid,
      };
    },
  };
}

interface Site {
  readonly operation: string;
  readonly subject?: string | Complaint;
}

function errorAt({ operation, subject }: Site, index: bigint, length: number): GpuArrayError {
  if (typeof subject === "function") {
    const said = subject(index);
    return typeof said === "string" ? new ArgumentError(`${operation}: ${said}`) : said;
  }
  const where = subject ? `${subject}, whose length is` : "an axis of length";
  return new IndexError(
    `${operation}: index ${index} is outside ${where} ${length}. ` +
      (length > 0
        ? `Use indices from ${subject ? 0 : -length} to ${length - 1}.`
        : "No index fits it."),
  );
}

export class FaultLog {
  #buffer: unknown;
  /** What the log's operation codes stand for. */
  readonly #sites: Site[] = [];
  /** Serials up to these have been handed out, and heard back about. */
  #issued = 0;
  #known = 0;
  /** The checked launches since the log was last cleared. */
  #logged: Taint[] = [];
  #reading: Promise<unknown> = Promise.resolve();
  readonly #unreported = new UnreportedErrors();
  /** The taint for each outcome of `doubtAbout`, or null once that is known to be good. */
  readonly #doubts = new WeakMap<Outcome, Taint | null>();

  constructor(private readonly backend: Backend) {}

  get buffer(): unknown {
    if (this.#buffer === undefined) {
      this.#buffer = this.backend.allocate(LOG_BYTES);
      this.#clear();
    }
    return this.#buffer;
  }

  /**
   * The number by which a kernel names an operation in the log. A `subject` such as "axis 0 of x" is
   * for a user's kernel, where negative indices do not count from the end.
   */
  codeOf(operation: string, subject?: Site["subject"]): number {
    const known = this.#sites.findIndex(
      (site) => site.operation === operation && site.subject === subject,
    );
    return known >= 0 ? known : this.#sites.push({ operation, subject }) - 1;
  }

  /** The serial that the next checked launch is to log. */
  get nextSerial(): number {
    return this.#logged.length + 1;
  }

  /** Notes that a checked launch was queued. */
  issue(): Taint {
    const taint = { newest: ++this.#issued };
    if (this.#logged.push(taint) === CAPACITY) void this.#read();
    return taint;
  }

  /** Notes that work was queued whose outcome the host will hear of. */
  expect(outcome: Outcome): Taint {
    const noted = outcome.then((error) => {
      if (error) this.#unreported.add((taint.verdict = error));
    });
    this.#chain(Promise.all([this.#reading, noted]).then(() => undefined));
    const taint = this.issue();
    return taint;
  }

  /** The taint on all uses of a program or buffer while its verdict is out. Throws if that was bad. */
  doubtAbout(verdict: Outcome): Taint | undefined {
    let taint = this.#doubts.get(verdict);
    if (taint === undefined) {
      const acquitted = verdict.then((error) => {
        if (!error) this.#doubts.set(verdict, null);
        return error;
      });
      this.#doubts.set(verdict, (taint = this.expect(acquitted)));
    }
    if (taint?.verdict) throw taint.verdict;
    return taint ?? undefined;
  }

  union(first: Taint | undefined, second: Taint | undefined): Taint | undefined {
    const [a, b] = [this.unlessClean(first), this.unlessClean(second)];
    if (!a || !b || a === b) return a ?? b;
    if (a.parts?.includes(b)) return a;
    if (b.parts?.includes(a)) return b;
    return { newest: Math.max(a.newest, b.newest), parts: [a, b] };
  }

  /** Rejects if one of the launches failed. */
  async check(taint: Taint): Promise<void> {
    if (taint.newest > this.#known) await this.#read();
    const error = this.#verdict(taint);
    if (error) throw error;
  }

  /** Rejects with the oldest failure that it has not yet rejected with. */
  async reportNext(): Promise<void> {
    if (this.#issued > this.#known) await this.#read();
    const error = this.#unreported.takeOldest();
    if (error) throw error;
  }

  /** A taint, unless all its launches are known to have succeeded. */
  unlessClean(taint: Taint | undefined): Taint | undefined {
    return taint && (taint.newest > this.#known || this.#verdict(taint)) ? taint : undefined;
  }

  /** The log must have been read that far. A loop makes unions too deep for recursion. */
  #verdict(root: Taint): GpuArrayError | undefined {
    const stack = [root];
    for (let taint = stack.pop(); taint; taint = stack.pop()) {
      const { parts } = taint;
      if (!parts) continue;
      if (parts.some((part) => part.parts)) {
        stack.push(taint, ...parts);
      } else {
        taint.verdict = parts[0].verdict ?? parts[1].verdict;
        taint.parts = undefined;
      }
    }
    return root.verdict;
  }

  #clear(): void {
    this.backend.write(this.#buffer, new Uint8Array(4 * HEADER));
  }

  /** Nothing may be waiting for `reading`. Later ones are chained to it, and report its failure. */
  #chain(reading: Promise<unknown>): void {
    this.#reading = reading;
    reading.catch(() => undefined);
  }

  #read(): Promise<unknown> {
    const launches = this.#logged;
    if (launches.length === 0) return this.#reading;
    const hasLog = this.#buffer !== undefined;
    const log = hasLog ? this.backend.read(this.#buffer, 0, LOG_BYTES) : undefined;
    this.#chain(
      Promise.all([log, this.#reading]).then(([bytes]) => {
        if (bytes) this.#parse(new Uint32Array(bytes), launches);
        this.#known += launches.length;
      }),
    );
    this.#logged = [];
    if (hasLog) this.#clear();
    return this.#reading;
  }

  #parse(log: Uint32Array, launches: readonly Taint[]): void {
    for (let slot = 0; slot < log[COUNT]; slot++) {
      const [serial, code, low, high, isNegative, lengthLow, lengthHigh] = log.subarray(
        HEADER + slot * ENTRY,
        HEADER + (slot + 1) * ENTRY,
      );
      const bits = (BigInt(high) << 32n) | BigInt(low);
      const length = lengthLow + lengthHigh * 2 ** 32;
      const error = errorAt(this.#sites[code], isNegative ? BigInt.asIntN(64, bits) : bits, length);
      launches[serial - 1].verdict = error;
      this.#unreported.add(error);
    }
  }
}
