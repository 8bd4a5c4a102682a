import { ArgumentError } from "@gpuarray/core";
import { cores } from "./suites/cores.js";
import { counting } from "./suites/counting.js";
import { fft } from "./suites/fft.js";
import { float64 } from "./suites/float64.js";
import { linalg } from "./suites/linalg.js";
import { programs } from "./suites/programs.js";
import { shrunkBy } from "./suites/scale.js";
import { search } from "./suites/search.js";
import { sparse } from "./suites/sparse.js";
import { sweep } from "./suites/sweep.js";
import { targets, yardsticks } from "./suites/targets.js";
import type { Work, Workload } from "./workload.js";

const SUITES = { targets, sweep, programs, counting, linalg, fft, sparse, search, float64, cores };

export type SuiteName = keyof typeof SUITES;

export const SUITE_NAMES = Object.keys(SUITES) as SuiteName[];

export interface Selection {
  readonly suite: SuiteName;
  readonly filter?: RegExp;
  /** Divides each side of a matrix by this, and the length of a vector by its square. */
  readonly shrink: number;
}

/** The copy or the matmul whose rate is the most that work of this kind can hope for. */
export function yardstickFor(work: Work, { suite, shrink }: Selection): Workload {
  const scale = shrunkBy(suite === "cores" ? 4 * shrink : shrink);
  return yardsticks(scale)["bytes" in work ? "bytes" : "flops"];
}

/** The chosen workloads, after their yardsticks, and with those that their limits name. */
export function selectWorkloads(selection: Selection): Workload[] {
  const { suite, filter, shrink } = selection;
  const listed = SUITES[suite](shrunkBy(shrink));
  const chosen = listed.filter(({ name }) => filter?.test(name) ?? true);
  if (chosen.length === 0) {
    throw new ArgumentError(
      `bench: no workload of the ${suite} suite matches the filter. Names hold their sizes, as "${yardsticks(shrunkBy(shrink)).flops.name}" does.`,
    );
  }
  const named = chosen.flatMap(({ limits = [] }) => limits.map(({ workload }) => workload));
  const all = [
    ...chosen.map(({ work }) => yardstickFor(work, selection)),
    ...listed.filter((workload) => chosen.includes(workload) || named.includes(workload.name)),
  ];
  // Shrinking can also make two workloads the same.
  return [...new Map(all.map((workload) => [workload.name, workload])).values()];
}
