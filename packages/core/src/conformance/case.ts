import type { DType, ProfileOption } from "../index.js";
import type { Trial } from "./trial.js";

/** The quick tier is a few hundred programs. The full tier includes it. */
export type Tier = "quick" | "full";

/** The GPU's kernels with tiny thresholds, so that small inputs reach the many-pass paths. */
const STRESS = {
  base: "gpu",
  groupSize: 64,
  fillingGroups: 8,
  shortestChain: 2,
  longestChain: 4,
  tileThreads: 4,
  longestUnroll: 2,
  gridWidth: 4,
} as const;

export const PROFILES = {
  /** What users get, so a profile that `gpuarray tune` saved is tested too. */
  default: undefined,
  gpu: "gpu",
  stress: STRESS,
  /** 64-bit positions, which otherwise only huge arrays would reach. */
  wide: { ...STRESS, narrowIndexLimit: 1 },
} as const satisfies Record<string, ProfileOption | undefined>;

export type ProfileName = keyof typeof PROFILES;

export interface Case {
  /** Unique, and of the form "family: the behaviour that it pins". */
  readonly name: string;
  /** `"quick"` by default. */
  readonly tier?: Tier;
  readonly profile?: ProfileName;
  /** What a device must declare for the case to run. Nothing else may skip one. */
  readonly needs?: {
    readonly dtypes?: readonly DType[];
    readonly bufferBytes?: number;
    /** For differences: a reference device with float64. */
    readonly reference?: true;
    /** For raw kernels: one of these, or any. */
    readonly dialects?: readonly string[] | "any";
  };
  readonly run: (t: Trial) => Promise<void> | void;
}

/** A case under every profile, those in `quick` also in the quick tier. */
export const underProfiles = (quick: readonly ProfileName[], base: Case): Case[] =>
  (Object.keys(PROFILES) as ProfileName[]).map((profile) => ({
    ...base,
    name: `${base.name} (${profile} profile)`,
    profile,
    tier: quick.includes(profile) ? base.tier : "full",
  }));

/** A case for each dtype, those in `quick` also in the quick tier. */
export const forDTypes = <D extends DType>(
  dtypes: readonly D[],
  quick: readonly DType[],
  make: (dtype: D) => Case,
): Case[] =>
  dtypes.map((dtype) => {
    const base = make(dtype);
    return {
      ...base,
      name: `${base.name} (${dtype})`,
      tier: quick.includes(dtype) ? base.tier : "full",
      needs: { ...base.needs, dtypes: [dtype, ...(base.needs?.dtypes ?? [])] },
    };
  });
