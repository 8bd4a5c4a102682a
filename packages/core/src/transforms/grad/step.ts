// What a tape records, and what a rule works with.
import type { GpuArray } from "../../api/array.js";
import type { Body, Planned } from "../../api/context.js";

/** A step, as its rule sees it. The arrays among its arguments hold what they held before it. */
export interface Pullback {
  readonly operation: string;
  /** What it wrote, and the cotangent of each of those that has one. */
  readonly results: readonly GpuArray[];
  readonly cotangents: readonly (GpuArray | undefined)[];
  /** The first cotangent, for a step with one float result. */
  readonly g: GpuArray;
  /** The arrays among its arguments that are computed from a parameter. */
  readonly dependents: readonly GpuArray[];
  /** Adds to the cotangent of an argument, if it wants one. Axes that it broadcasts along are summed. */
  readonly give: (x: unknown, cotangent: () => GpuArray | undefined) => void;
  /** Gives each argument what it would get if `formula` had made the results from them. */
  readonly through: <Args extends readonly unknown[]>(formula: Formula<Args>) => void;
}

/** What a body takes after its planner. */
export type ArgsOf<B> = B extends Body<infer Args, Planned> ? Args : never;

export type Formula<Args extends readonly unknown[]> = (...args: Args) => GpuArray | GpuArray[];

export type Rule<Args extends readonly unknown[]> = (back: Pullback, ...args: Args) => void;

/** How a step's results depend on its arguments, if not by a rule: not at all, or in a way unknown. */
export type Derivative<Args extends readonly unknown[]> = Rule<Args> | "constant" | "unknown";

export interface Step {
  readonly operation: string;
  /** Arrays and settings, in lists and plain objects. */
  readonly args: readonly unknown[];
  readonly outputs: readonly GpuArray[];
  readonly derivative: Derivative<never>;
}

/** The derivative of a body. It wrote what it returned, unless `writes` says otherwise. */
export interface BodyRule {
  readonly body: object;
  readonly derivative: Derivative<never>;
  readonly writes?: (...args: never) => readonly GpuArray[];
}

export const ruleOf = <Args extends readonly unknown[]>(
  body: Body<Args, Planned>,
  derivative: NoInfer<Derivative<Args>>,
  writes?: NoInfer<(...args: Args) => readonly GpuArray[]>,
): BodyRule => ({ body, derivative, writes });

/** The rule of a plainer formula for the same results. What it computes is dropped, unless its gradient needs it. */
export const like = <Args extends readonly unknown[]>(formula: Formula<Args>): Rule<Args> => {
  const rule = (back: Pullback): void => back.through(formula);
  return rule as Rule<readonly unknown[]>;
};
