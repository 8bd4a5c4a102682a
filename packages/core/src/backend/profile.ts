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
  /** With 2, half as many threads take twice the rows each, which needs some 240 registers. */
  readonly tileStretch: number;
  /** The length of the inner axis that a tile holds in shared memory at once. */
  readonly tileDepth: number;
  /** With 2, a tile fetches its next stretch of the inner axis while it works on one. */
  readonly tileStages: number;
  /**
   * With 2, nothing parts that fetch from the arithmetic. Some compilers then weave the two
   * together, and others put the fetch off until it is too late.
   */
  readonly tileWeave: number;
  /** The most copies of its body that a loop gets, however many it asks for. */
  readonly longestUnroll: number;
  /** Launches with more groups than this are folded into two dimensions. */
  readonly gridWidth: number;
  /** Kernels on more elements than this use 64-bit positions. */
  readonly narrowIndexLimit: number;
}

/** The profiles for NVIDIA's GPUs, for any other GPU, and for CPUs. */
export type BuiltInProfile = "nvidia" | "gpu" | "cpu";

/** A built-in profile, or changes to one (by default the one that the device's backend names). */
export type ProfileOption =
  BuiltInProfile | (Partial<Profile> & { readonly base?: BuiltInProfile });
