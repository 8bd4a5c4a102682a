// Whether one profile is truly faster than another, from times that are noisy.

/** One workload's microseconds under each profile, taken one just after the other. */
export interface Pair {
  readonly before: number;
  readonly after: number;
}

/** For each workload, a pair from each round. */
export type Timings = readonly (readonly Pair[])[];

export const ROUNDS = 5;

/** The least gain, over all the workloads, that is worth leaving a well-tried profile for. */
const LEAST_SPEEDUP = 1.02;

/** No gain elsewhere makes up for a workload that steadily falls below this. */
const WORST_SPEEDUP = 0.95;

/** A loss so great that it need not show in every round. */
const HOPELESS_SPEEDUP = 0.85;

/** Student's t for five rounds, which luck passes once in a hundred times. */
const STANDARD_ERRORS = 3.75;

const mean = (values: readonly number[]): number =>
  values.reduce((a, b) => a + b, 0) / values.length;

export const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1];

const gainOf = ({ before, after }: Pair): number => Math.log(before / after);

/** The logarithm of each round's speedup, in the mean over workloads. */
const gainsByRound = (timings: Timings): number[] =>
  timings[0].map((_, round) => mean(timings.map((pairs) => gainOf(pairs[round]))));

export const speedupOf = (timings: Timings): number => Math.exp(median(gainsByRound(timings)));

export const looksHopeless = ({ before, after }: Pair): boolean =>
  before / after < HOPELESS_SPEEDUP;

/** Whether the rounds so far make more of them worth their time. */
export const looksPromising = (timings: Timings): boolean => speedupOf(timings) >= LEAST_SPEEDUP;

/** With many workloads, luck alone makes some one of them lose a little in most rounds. */
export function isLoss(pairs: readonly Pair[]): boolean {
  const isSteady = pairs.every(({ before, after }) => after > before);
  return speedupOf([pairs]) < (isSteady ? WORST_SPEEDUP : HOPELESS_SPEEDUP);
}

/** Whether all the rounds together show a gain that is worth having, and well above their scatter. */
export function isClearGain(timings: Timings): boolean {
  const gains = gainsByRound(timings);
  const gain = mean(gains);
  const noise = Math.sqrt(mean(gains.map((each) => (each - gain) ** 2)) / (gains.length - 1));
  return looksPromising(timings) && gain > STANDARD_ERRORS * noise;
}

/** Whether changes that each won still win together. */
export const holdsUp = (timings: Timings): boolean =>
  speedupOf(timings) > 1 && !timings.some(isLoss);
