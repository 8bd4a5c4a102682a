// What the tuner may change. Whatever bounds rounding error or the range of an index stays as it is.
import type { Profile } from "@gpuarray/core";

/** Workloads and checks are grouped by the kernels that they run. */
export type Family = "tiles" | "transposes" | "maps" | "folds" | "sorts";

export interface Parameter {
  readonly name: keyof Profile;
  /** The values to try, in rising order. The largest leave room for kernels with many registers. */
  readonly ladder: readonly number[];
  /** All whose speed it may change. */
  readonly families: readonly Family[];
}

/** Those that tend to gain most come first, in case time runs out. */
export const PARAMETERS: readonly Parameter[] = [
  { name: "tileDepth", ladder: [4, 8, 16, 32, 64, 128], families: ["tiles"] },
  {
    name: "groupSize",
    ladder: [1, 8, 32, 64, 128, 256, 512],
    families: ["maps", "folds", "sorts"],
  },
  { name: "vectorWidth", ladder: [2, 4, 8], families: ["maps", "folds"] },
  { name: "tileResults", ladder: [4, 8], families: ["tiles"] },
  { name: "tileStretch", ladder: [1, 2], families: ["tiles"] },
  { name: "tileStages", ladder: [1, 2], families: ["tiles"] },
  { name: "vectorsPerThread", ladder: [1, 4, 16, 128, 1024, 8192], families: ["maps"] },
  { name: "tileWeave", ladder: [1, 2], families: ["tiles"] },
  { name: "tileThreads", ladder: [4, 8, 16], families: ["tiles", "transposes"] },
  {
    name: "fillingGroups",
    ladder: [16, 64, 256, 512, 1024, 2048],
    families: ["folds", "tiles"],
  },
  { name: "shortestChain", ladder: [2, 4, 8, 16, 64, 256], families: ["folds"] },
  { name: "longestUnroll", ladder: [1, 4, 64], families: ["tiles", "folds"] },
];

/** The values above a parameter's own, and those below it, each with the nearest first. */
export const directionsFrom = ({ name, ladder }: Parameter, profile: Profile): number[][] => [
  ladder.filter((value) => value > profile[name]),
  ladder.filter((value) => value < profile[name]).reverse(),
];

/** A profile's values for all that the tuner may change. */
export const settingsOf = (profile: Profile): Partial<Profile> =>
  Object.fromEntries(PARAMETERS.map(({ name }) => [name, profile[name]]));

export const changesBetween = (before: Profile, after: Profile): Parameter[] =>
  PARAMETERS.filter(({ name }) => before[name] !== after[name]);
