// Climbs from a profile one parameter at a time, for as long as the next value beats the best so far.
import type { Device, OpenDevice, Profile } from "@gpuarray/core";
import { checksFor } from "./checks.js";
import { Duel, type Finding, type Timer } from "./duel.js";
import { holdsUp, median, type Pair } from "./judging.js";
import {
  changesBetween,
  directionsFrom,
  PARAMETERS,
  settingsOf,
  type Parameter,
} from "./parameters.js";
import { workloadsFor, type Sides } from "./workloads.js";

export type Attempt = { readonly parameter: keyof Profile; readonly value: number } & Finding;

export interface SearchOptions {
  readonly open: OpenDevice;
  readonly sides: Sides;
  readonly time: Timer;
  readonly hasTime: () => boolean;
  readonly onTry: (parameter: keyof Profile, value: number) => void;
  readonly onAttempt: (attempt: Attempt) => void;
}

export interface Outcome {
  /** The first profile, unless the best one held up against it in the end. */
  readonly profile: Profile;
  readonly isImproved: boolean;
  /** Whether the search ended for want of candidates, and not of time. */
  readonly isComplete: boolean;
  readonly attempts: readonly Attempt[];
  /** Median microseconds under the first profile and the best one. Empty if they are the same. */
  readonly workloads: readonly (Pair & { readonly name: string })[];
}

class Search {
  readonly #workloads: ReturnType<typeof workloadsFor>;
  readonly #checks: ReturnType<typeof checksFor>;
  readonly #attempts: Attempt[] = [];
  readonly #tried = new Set<string>();
  #best: Device;
  #isComplete = true;

  constructor(
    private readonly first: Device,
    private readonly options: SearchOptions,
  ) {
    this.#best = first;
    this.#workloads = workloadsFor(options.sides);
    this.#checks = checksFor(options.sides, first.info.dtypes);
    this.#tried.add(JSON.stringify(settingsOf(first.info.profile)));
  }

  async run(): Promise<Outcome> {
    try {
      // One change can make another worth a second try.
      for (let before; before !== this.#best;) {
        before = this.#best;
        for (const parameter of PARAMETERS) await this.#climb(parameter);
      }
      return await this.#conclude();
    } finally {
      this.#replaceBest(this.first);
    }
  }

  async #climb(parameter: Parameter): Promise<void> {
    const before = this.#best;
    for (const values of directionsFrom(parameter, before.info.profile)) {
      for (const value of values) if (!(await this.#try(parameter, value))) break;
      if (this.#best !== before) return;
    }
  }

  /** Says whether the value became the best. */
  async #try(parameter: Parameter, value: number): Promise<boolean> {
    const { name } = parameter;
    const key = JSON.stringify({ ...settingsOf(this.#best.info.profile), [name]: value });
    if (this.#tried.has(key)) return false;
    if (!this.options.hasTime()) return (this.#isComplete = false);
    this.#tried.add(key);
    this.options.onTry(name, value);
    const finding = await this.#challenge(parameter, value);
    const attempt = { parameter: name, value, ...finding };
    this.#attempts.push(attempt);
    this.options.onAttempt(attempt);
    return finding.verdict === "faster";
  }

  #replaceBest(device: Device): void {
    if (this.#best !== this.first) this.#best.dispose();
    this.#best = device;
  }

  async #challenge({ name, families }: Parameter, value: number): Promise<Finding> {
    const profile = { ...this.#best.info.profile, [name]: value };
    const candidate = await this.options.open({ profile });
    try {
      if (candidate.info.profile[name] !== value)
        return { verdict: "rejected", error: "it is beyond the device's limits" };
      const finding = await new Duel(this.#best, candidate, this.options.time).decide(
        families.flatMap((family) => this.#workloads[family].goals),
        families.flatMap((family) => this.#workloads[family].guards ?? []),
        families.flatMap((family) => this.#checks[family]),
      );
      if (finding.verdict === "faster") this.#replaceBest(candidate);
      return finding;
    } finally {
      if (candidate !== this.#best) candidate.dispose();
    }
  }

  /** Small losses can add up, and a winner's own times flatter it, so they are taken afresh. */
  async #conclude(): Promise<Outcome> {
    const { first } = this;
    const changed = changesBetween(first.info.profile, this.#best.info.profile);
    const workloads = [...new Set(changed.flatMap(({ families }) => families))]
      .map((family) => this.#workloads[family])
      .flatMap(({ goals, guards = [] }) => [...goals, ...guards]);
    const timings = await new Duel(first, this.#best, this.options.time).measure(workloads);
    const isImproved = changed.length > 0 && holdsUp(timings);
    return {
      profile: (isImproved ? this.#best : first).info.profile,
      isImproved,
      isComplete: this.#isComplete,
      attempts: this.#attempts,
      workloads: workloads.map(({ name }, i) => ({
        name,
        before: median(timings[i].map(({ before }) => before)),
        after: median(timings[i].map(({ after }) => after)),
      })),
    };
  }
}

/** Searches from the profile of `first`, which stays the caller's to dispose. */
export const search = (first: Device, options: SearchOptions): Promise<Outcome> =>
  new Search(first, options).run();
