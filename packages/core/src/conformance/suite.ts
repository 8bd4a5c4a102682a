import { ArgumentError, type Device, type DeviceInfo, type OpenDevice } from "../index.js";
import { PROFILES, type Case, type ProfileName, type Tier } from "./case.js";
import { CASES } from "./catalogue.js";
import { withLibraryCases, type ConformanceCase } from "./library-case.js";
import { showElement } from "./numbers.js";
import { Random } from "./random.js";
import { Trial } from "./trial.js";

/** Which cases to run, and on what inputs. */
export interface ConformanceOptions {
  /** `"quick"` by default. */
  readonly tier?: Tier;
  /** Keeps the cases whose names contain or match this. */
  readonly filter?: string | RegExp;
  /** Of the random inputs; 1 by default. */
  readonly seed?: number;
  /** Keeps one of `count` equal parts, counted from 0. */
  readonly shard?: { readonly index: number; readonly count: number };
  /** Those of libraries, which join core's own. */
  readonly cases?: readonly ConformanceCase[];
  /** Opens the device whose float64 differences check gradients, such as `@gpuarray/cpu`. By default, the one under test. */
  readonly reference?: OpenDevice;
}

/** How one case went. */
export interface CaseResult {
  readonly name: string;
  readonly status: "passed" | "failed" | "skipped";
  /** What went wrong, or what the device lacks. */
  readonly messages: readonly string[];
  readonly milliseconds: number;
}

function checkOptions(options: ConformanceOptions, own: OpenDevice): Required<ConformanceOptions> {
  const {
    tier = "quick",
    filter = "",
    seed = 1,
    shard = { index: 0, count: 1 },
    cases = [],
    reference = own,
    ...rest
  } = options;
  const check = (isRight: boolean, rule: string, value: unknown): void => {
    if (!isRight) throw new ArgumentError(`conformance: ${rule}, not ${showElement(value)}.`);
  };
  const { index, count } = shard;
  check(
    Object.keys(rest).length === 0,
    "the options are tier, filter, seed, shard, cases and reference",
    rest,
  );
  check(["quick", "full"].includes(tier), 'tier is "quick" or "full"', tier);
  check(
    typeof filter === "string" || filter instanceof RegExp,
    "filter is a string or a RegExp",
    filter,
  );
  check(Number.isInteger(seed), "seed is an integer", seed);
  check(
    [index, count].every(Number.isInteger) && index >= 0 && index < count,
    "shard is { index, count }, with an index from 0 to count - 1",
    shard,
  );
  const isCase = (entry?: ConformanceCase): boolean =>
    typeof entry?.name === "string" && typeof entry.run === "function";
  check(Array.isArray(cases) && cases.every(isCase), "cases is a list of { name, run }", cases);
  check(reference === own || typeof reference === "function", "reference is a function", reference);
  return { tier, filter, seed, shard, cases, reference };
}

function lacking({ needs = {} }: Case, { dtypes, limits, features }: DeviceInfo): string[] {
  const missing = needs.dtypes?.filter((dtype) => !dtypes.includes(dtype)) ?? [];
  const isTooLarge = (needs.bufferBytes ?? 0) > limits.maxBufferBytes;
  const { dialects } = needs;
  const { dialect } = features;
  const speaks = !dialects || (dialect && (dialects === "any" || dialects.includes(dialect)));
  return [
    ...(speaks ? [] : [dialect ? `no source in ${dialect}` : "no raw kernels"]),
    ...missing.map((dtype) => `no ${dtype}`),
    ...(isTooLarge ? [`no buffers of ${needs.bufferBytes} bytes`] : []),
  ];
}

/** V8 starts a `stack` with the message, while Firefox and Safari give only the frames. */
function describeThrown(error: unknown): string {
  if (!(error instanceof Error) || !error.stack) return String(error);
  const { stack, message } = error;
  return stack.includes(`: ${message}`) ? stack : `${String(error)}\n${stack}`;
}

/** The cases that every backend must pass. It needs no test framework, and runs in browsers too. */
export class ConformanceSuite {
  /** The chosen cases, for `run`. */
  readonly names: readonly string[];
  readonly #cases: readonly Case[];
  readonly #seed: number;
  readonly #openReference: OpenDevice;
  readonly #devices = new Map<ProfileName | "reference", Device>();

  constructor(
    private readonly openDevice: OpenDevice,
    options: ConformanceOptions = {},
  ) {
    const { tier, filter, seed, shard, cases, reference } = checkOptions(options, openDevice);
    this.#openReference = reference;
    this.#cases = withLibraryCases(CASES, cases);
    this.#seed = seed;
    this.names = this.#cases
      .filter((entry) => tier === "full" || entry.tier !== "full")
      .map(({ name }) => name)
      .filter((name) =>
        typeof filter === "string" ? name.includes(filter) : name.search(filter) >= 0,
      )
      .filter((_, i) => i % shard.count === shard.index);
  }

  /** Runs one case. Cases share devices, so run one at a time. */
  async run(name: string): Promise<CaseResult> {
    const entry = this.#cases.find((candidate) => candidate.name === name);
    if (!entry) throw new ArgumentError(`conformance: no case is named "${name}".`);
    const profile = entry.profile ?? "default";
    const device = await this.#deviceFor(profile);
    const reference = entry.needs?.reference && (await this.#deviceFor("reference"));
    const missing = lacking(entry, device.info);
    if (reference && !reference.info.dtypes.includes("float64"))
      missing.push("no reference with float64");
    if (missing.length > 0) return { name, status: "skipped", messages: missing, milliseconds: 0 };

    const start = performance.now();
    const trial = new Trial(device, new Random(this.#seed, name), this.openDevice, reference);
    try {
      await entry.run(trial);
      await trial.checkGuards();
      if (trial.checks === 0) trial.failures.push("the case checked nothing");
    } catch (error) {
      trial.fail(describeThrown(error));
      // The error may have ended the device, which must not fail the cases that follow.
      this.#devices.delete(profile);
      device.dispose();
    }
    trial.close();
    const { failures: messages } = trial;
    return {
      name,
      status: messages.length > 0 ? "failed" : "passed",
      messages,
      milliseconds: performance.now() - start,
    };
  }

  /** Closes the devices that the suite opened. */
  close(): void {
    for (const device of this.#devices.values()) device.dispose();
    this.#devices.clear();
  }

  async #deviceFor(profile: ProfileName | "reference"): Promise<Device> {
    const device =
      this.#devices.get(profile) ??
      (await (profile === "reference"
        ? this.#openReference()
        : this.openDevice({ profile: PROFILES[profile] })));
    this.#devices.set(profile, device);
    return device;
  }
}
