import type { Device, DeviceInfo, OpenDevice } from "../index.js";
import { PROFILES, type Case, type ProfileName, type Tier } from "./case.js";
import { CASES } from "./catalogue.js";
import { Random } from "./random.js";
import { Trial } from "./trial.js";

export interface ConformanceOptions {
  /** `"quick"` by default. */
  readonly tier?: Tier;
  /** Keeps the cases whose names contain or match this. */
  readonly filter?: string | RegExp;
  readonly seed?: number;
  /** Keeps one of `count` equal parts, counted from 0. */
  readonly shard?: { readonly index: number; readonly count: number };
}

export interface CaseResult {
  readonly name: string;
  readonly status: "passed" | "failed" | "skipped";
  /** What went wrong, or what the device lacks. */
  readonly messages: readonly string[];
  readonly milliseconds: number;
}

function lacking({ needs = {} }: Case, { dtypes, limits }: DeviceInfo): string[] {
  const missing = needs.dtypes?.filter((dtype) => !dtypes.includes(dtype)) ?? [];
  const isTooLarge = (needs.bufferBytes ?? 0) > limits.maxBufferBytes;
  return [
    ...missing.map((dtype) => `no ${dtype}`),
    ...(isTooLarge ? [`no buffers of ${needs.bufferBytes} bytes`] : []),
  ];
}

/** The cases that every backend must pass. It needs no test framework, and runs in browsers too. */
export class ConformanceSuite {
  /** The chosen cases, for `run`. */
  readonly names: readonly string[];
  readonly #seed: number;
  readonly #devices = new Map<ProfileName, Promise<Device>>();

  constructor(
    private readonly openDevice: OpenDevice,
    {
      tier = "quick",
      filter = "",
      seed = 1,
      shard = { index: 0, count: 1 },
    }: ConformanceOptions = {},
  ) {
    this.#seed = seed;
    this.names = CASES.filter((entry) => tier === "full" || entry.tier !== "full")
      .map(({ name }) => name)
      .filter((name) =>
        typeof filter === "string" ? name.includes(filter) : name.search(filter) >= 0,
      )
      .filter((_, i) => i % shard.count === shard.index);
  }

  /** Runs one case. Cases share devices, so run one at a time. */
  async run(name: string): Promise<CaseResult> {
    const entry = CASES.find((candidate) => candidate.name === name);
    if (!entry) throw new RangeError(`There is no conformance case named "${name}".`);
    const profile = entry.profile ?? "default";
    const device = await this.#deviceFor(profile);
    const missing = lacking(entry, device.info);
    if (missing.length > 0) return { name, status: "skipped", messages: missing, milliseconds: 0 };

    const start = performance.now();
    const trial = new Trial(device, new Random(this.#seed, name), this.openDevice);
    try {
      await entry.run(trial);
      await trial.finish();
      if (trial.checks === 0) trial.failures.push("the case checked nothing");
    } catch (error) {
      trial.failures.push(error instanceof Error ? (error.stack ?? error.message) : String(error));
      // The error may have ended the device, which must not fail the cases that follow.
      this.#devices.delete(profile);
      device.dispose();
    }
    const { failures: messages } = trial;
    return {
      name,
      status: messages.length > 0 ? "failed" : "passed",
      messages,
      milliseconds: performance.now() - start,
    };
  }

  /** Closes the devices that the suite opened. */
  async close(): Promise<void> {
    for (const device of await Promise.all(this.#devices.values())) device.dispose();
    this.#devices.clear();
  }

  #deviceFor(profile: ProfileName): Promise<Device> {
    const device = this.#devices.get(profile) ?? this.openDevice({ profile: PROFILES[profile] });
    this.#devices.set(profile, device);
    return device;
  }
}
