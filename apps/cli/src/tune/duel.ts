// Two profiles meet turn by turn, so that a drifting clock or a busy neighbour slows both alike.
import type { Device } from "@gpuarray/core";
import { failureOf } from "../bench/run.js";
import type { Workload } from "../bench/workload.js";
import { verifyOn, type Check } from "./checks.js";
import {
  isClearGain,
  isLoss,
  looksHopeless,
  looksPromising,
  ROUNDS,
  speedupOf,
} from "./judging.js";
import type { Pair, Timings } from "./judging.js";

/** Gives the microseconds of one call, or throws if its result is wrong. */
export type Timer = (device: Device, workload: Workload) => Promise<number>;

export type Finding =
  | { readonly verdict: "faster" | "no clear gain"; readonly speedup: number }
  | { readonly verdict: "slower"; readonly speedup: number; readonly workload: string }
  | { readonly verdict: "rejected"; readonly error: string };

/** A candidate's failure, which the search outlives. One of the holder's ends it. */
class Rejection extends Error {}

const orReject = <T>(work: Promise<T>): Promise<T> =>
  work.catch((cause: unknown) => {
    throw new Rejection(failureOf(cause).error, { cause });
  });

const slowerOn = ({ name }: Workload, pairs: readonly Pair[]): Finding => ({
  verdict: "slower",
  speedup: speedupOf([pairs]),
  workload: name,
});

export class Duel {
  constructor(
    private readonly holder: Device,
    private readonly candidate: Device,
    private readonly time: Timer,
  ) {}

  /** All the rounds on each workload. */
  async measure(workloads: readonly Workload[]): Promise<Timings> {
    const timings = workloads.map((): Pair[] => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [i, workload] of workloads.entries())
        timings[i].push(await this.#pair(workload, round));
    }
    return timings;
  }

  /** Most candidates lose, so each step is taken only if the cheaper ones before it went well. */
  async decide(
    goals: readonly Workload[],
    guards: readonly Workload[],
    checks: readonly Check[],
  ): Promise<Finding> {
    try {
      const finding = await this.#race(goals);
      if (finding.verdict !== "faster") return finding;
      for (const guard of guards) {
        const [pairs] = await this.measure([guard]);
        if (isLoss(pairs)) return slowerOn(guard, pairs);
      }
      for (const check of checks) await orReject(verifyOn(this.candidate, check));
      return finding;
    } catch (error) {
      if (error instanceof Rejection) return { verdict: "rejected", error: error.message };
      throw error;
    }
  }

  async #race(goals: readonly Workload[]): Promise<Finding> {
    const timings = goals.map((): Pair[] => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [i, goal] of goals.entries()) {
        let pair = await this.#pair(goal, round);
        if (round === 0 && looksHopeless(pair)) {
          pair = await this.#pair(goal, 1);
          if (looksHopeless(pair)) return slowerOn(goal, [pair]);
        }
        timings[i].push(pair);
      }
      if (!looksPromising(timings))
        return { verdict: "no clear gain", speedup: speedupOf(timings) };
    }
    const loser = timings.findIndex(isLoss);
    if (loser >= 0) return slowerOn(goals[loser], timings[loser]);
    return {
      verdict: isClearGain(timings) ? "faster" : "no clear gain",
      speedup: speedupOf(timings),
    };
  }

  /** Which one goes first changes with the round. */
  async #pair(workload: Workload, round: number): Promise<Pair> {
    const before = (): Promise<number> => this.time(this.holder, workload);
    const after = (): Promise<number> => orReject(this.time(this.candidate, workload));
    return round % 2 === 0
      ? { after: await after(), before: await before() }
      : { before: await before(), after: await after() };
  }
}
