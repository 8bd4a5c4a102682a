// Cases that come from outside core. They see a small part of a `Trial`, so that it can change.
import { ArgumentError, type Device, type DType, type Shape } from "../index.js";
import type { Case, Tier } from "./case.js";
import { checkGradient, type Differentiable } from "./differences.js";

/** What a library's case runs with. */
export interface CaseContext {
  /** Other cases use it too. */
  readonly device: Device;
  /** An integer that depends on the suite's seed and the case's name. */
  readonly seed: number;
  /** Notes a failure, and goes on. A case that asserts nothing fails. */
  readonly assert: (condition: boolean, message: string) => void;
  /**
   * Asserts that the gradient of a function of float32 arrays, whose elements it draws from [−1, 1), agrees
   * with central differences in float64. With an `order` of 2, so does its gradient's. Set `needs.reference`.
   */
  readonly checkGradient: (
    fn: Differentiable,
    shapes: readonly Shape[],
    options?: { readonly order?: 1 | 2 },
  ) => Promise<void>;
}

/** A library's check of a backend. */
export interface ConformanceCase {
  /** Unique, and of the form "library: the behaviour that it pins". */
  readonly name: string;
  /** `"quick"` by default. */
  readonly tier?: Tier;
  /** With `"gpu"`, even a CPU runs the kernels that a GPU would. */
  readonly profile?: "gpu";
  /** It is skipped on a device without these. */
  readonly needs?: { readonly dtypes?: readonly DType[]; readonly reference?: true };
  readonly run: (context: CaseContext) => Promise<void> | void;
}

/** `own` and then `added`, whose names must be new. */
export function withLibraryCases(own: readonly Case[], added: readonly ConformanceCase[]): Case[] {
  const names = new Set(own.map(({ name }) => name));
  const adopt = ({ name, tier, profile, needs, run }: ConformanceCase): Case => {
    if (names.has(name)) throw new ArgumentError(`conformance: two cases are named "${name}".`);
    names.add(name);
    return {
      name,
      tier,
      profile,
      needs,
      run: (t) =>
        run({
          device: t.device,
          seed: t.random.bits(),
          assert: (condition, message) => t.assert(condition, message),
          checkGradient: (fn, shapes, { order } = {}) => checkGradient(t, fn, shapes, { order }),
        }),
    };
  };
  return [...own, ...added.map(adopt)];
}
