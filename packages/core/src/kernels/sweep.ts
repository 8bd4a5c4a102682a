// Kernels that visit each of some items once, and decide for themselves where to load and store.
import type { Planner } from "../api/context.js";
import type { Template, Traced } from "../api/launch.js";
import { unravel, type Source } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { ceilDiv, range } from "../layout/shape.js";

export interface SweepDefinition<Args, Spec> extends Omit<Template<Args, Spec>, "body"> {
  readonly visit: (item: Value, args: Traced<Args>, spec: Spec) => void;
}

/** A function that launches `visit` for each item below a count, in no particular order. */
export function sweep<Args, Spec = undefined>({
  visit,
  ...traits
}: SweepDefinition<Args, Spec>): (planner: Planner, count: number, args: Args, spec: Spec) => void {
  const template: Template<{ count: number; args: Args }, { perThread: number; spec: Spec }> = {
    ...traits,
    body(k, { count, args }, { perThread, spec }) {
      const first = k.group.mul(k.groupSize * perThread);
      const stop = first.add(k.groupSize * perThread).min(count);
      k.loop({ start: first.add(k.thread), stop, step: k.groupSize }, (i) => visit(i, args, spec));
    },
  };
  return (planner, count, args, spec) => {
    const { groupSize, vectorsPerThread: perThread } = planner.profile;
    planner.launch(template, {
      args: { count, args },
      spec: { perThread, spec },
      groups: ceilDiv(count, groupSize * perThread),
    });
  };
}

/** The coordinates of the `flat`th element of `source`, over its first `rank` axes. */
export const coordinatesIn = (source: Source, flat: Value, rank = source.geometry.rank): Value[] =>
  unravel(
    flat,
    range(rank).map((axis) => source.length(axis)),
  );
