import type { BackendDescription } from "../backend/contract.js";
import { ArgumentError, show } from "../errors.js";
import { MAX_RUN } from "../layout/access.js";

/** The numbers that fit the same kernels to a device. Each is a power of two. */
export interface Profile {
  /** Threads in a group, for all kernels but the tiled ones. */
  readonly groupSize: number;
  /** Neighbouring elements that a thread loads at once. Narrow dtypes get as many 32-bit words. */
  readonly vectorWidth: number;
  /** Vectors that each thread of an elementwise kernel handles. */
  readonly vectorsPerThread: number;
  /** Groups needed to fill the device. Reductions are split until there are this many. */
  readonly fillingGroups: number;
  /** A reduction is not split into runs with fewer steps than this for each thread. */
  readonly shortestChain: number;
  /** The most steps that a thread folds in sequence, which bounds rounding error. */
  readonly longestChain: number;
  /** Threads along each side of a matrix tile. */
  readonly tileThreads: number;
  /** Results for each thread along each side of a large tile. */
  readonly tileResults: number;
  /** The length of the inner axis that a tile holds in shared memory at once. */
  readonly tileDepth: number;
  /** With 2, a tile fetches its next stretch of the inner axis while it works on one. */
  readonly tileStages: number;
  /** Launches with more groups than this are folded into two dimensions. */
  readonly gridWidth: number;
  /** Kernels on more elements than this use 64-bit positions. */
  readonly narrowIndexLimit: number;
}

/** A built-in profile, or changes to one (by default the one for the device's kind). */
export type ProfileOption = "gpu" | "cpu" | (Partial<Profile> & { readonly base?: "gpu" | "cpu" });

const GPU: Profile = {
  groupSize: 256,
  vectorWidth: 4,
  vectorsPerThread: 1,
  fillingGroups: 1024,
  shortestChain: 8,
  longestChain: 256,
  tileThreads: 16,
  tileResults: 8,
  tileDepth: 16,
  tileStages: 2,
  gridWidth: 2 ** 30,
  narrowIndexLimit: 2 ** 30,
};

/** A core does best with one thread that walks a long stretch of memory. */
const CPU: Profile = {
  ...GPU,
  groupSize: 1,
  vectorsPerThread: 1024,
  fillingGroups: 16,
  shortestChain: 256,
  tileThreads: 8,
  tileResults: 4,
  tileDepth: 64,
  tileStages: 1,
};

const BOUNDS: Readonly<Record<keyof Profile, [least: number, most: number]>> = {
  groupSize: [1, 1024],
  vectorWidth: [1, MAX_RUN / 2],
  vectorsPerThread: [1, 2 ** 16],
  fillingGroups: [1, 2 ** 20],
  shortestChain: [2, 2 ** 16],
  longestChain: [2, 2 ** 16],
  tileThreads: [1, 32],
  tileResults: [4, 16],
  tileDepth: [4, 256],
  tileStages: [1, 2],
  gridWidth: [1, 2 ** 30],
  narrowIndexLimit: [1, 2 ** 30],
};

const floorToPowerOfTwo = (n: number): number => 2 ** Math.floor(Math.log2(n));

/** The profile that an option asks for, cut down to the device's limits. */
export function resolveProfile(
  option: ProfileOption | undefined,
  { kind, limits }: BackendDescription,
): Profile {
  const { base = kind, ...changes } = typeof option === "object" ? { ...option } : { base: option };
  if (base !== "gpu" && base !== "cpu") {
    throw new ArgumentError(`openDevice: there is no profile ${show(base)}. Use "gpu" or "cpu".`);
  }
  for (const [name, value] of Object.entries<number>(changes)) {
    if (!Object.hasOwn(BOUNDS, name)) {
      const names = Object.keys(BOUNDS).join(", ");
      throw new ArgumentError(`openDevice: a profile has no ${show(name)}. It has ${names}.`);
    }
    const [least, most] = BOUNDS[name as keyof Profile];
    if (value !== floorToPowerOfTwo(value) || value < least || value > most) {
      throw new ArgumentError(
        `openDevice: ${name} must be a power of two from ${least} to ${most}, not ${show(value)}.`,
      );
    }
  }
  const profile = { ...(base === "gpu" ? GPU : CPU), ...changes };
  return Object.freeze({
    ...profile,
    groupSize: Math.min(profile.groupSize, floorToPowerOfTwo(limits.maxGroupSize)),
    tileThreads: Math.min(profile.tileThreads, floorToPowerOfTwo(Math.sqrt(limits.maxGroupSize))),
    gridWidth: Math.min(profile.gridWidth, floorToPowerOfTwo(limits.maxGrid[0])),
  });
}
