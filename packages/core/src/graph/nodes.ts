// A plan's log as the nodes of a graph, each with what the nodes before it tell about it.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { MapWork, passThrough } from "../kernels/map.js";
import { footprint, type ReduceWork } from "../kernels/reduce.js";
import { sizeOf } from "../layout/shape.js";
import type { Allocation } from "../runtime/memory.js";
import { Dispatch, type Logged } from "../runtime/planner.js";
import {
  allocationOf,
  arraysOf,
  computationOf,
  isReduction,
  arraysIn,
  type Computation,
} from "./computation.js";
import { acrossShortAxis, asMap } from "./unrolling.js";

/** Work that runs as it is, and may touch any part of its allocations. */
export interface OpaqueNode {
  readonly logged: Logged;
  readonly touched: readonly Allocation[];
  readonly written: readonly Allocation[];
}

export interface FusibleNode {
  readonly computation: Computation;
  /** The same as a map, if it is a reduction that can be one. */
  readonly unrolled: Computation | undefined;
  /** What one element costs to compute again, from what will be in memory anyway. */
  readonly costAgain: number;
  /** How many elements in memory it is computed from. */
  readonly origins: number;
  /** The length of the rows that it sums up, itself or through a reduction before it; or 0. */
  readonly rowLength: number;
}

export type Node = OpaqueNode | FusibleNode;

/** What a load counts as, in instructions. */
export const LOAD_COST = 3;

/** Whether it is made by broadcasting, as all the pairs of some points are. */
export const isExpansion = ({ computation, origins }: FusibleNode): boolean =>
  sizeOf(computation.kept) > 4 * origins;

export function writtenBy({ work }: Logged): Allocation[] {
  if (work instanceof Dispatch) return work.arrays("written").map(({ allocation }) => allocation);
  return (work instanceof MapWork ? work : (work as ReduceWork).job).outputs.map(allocationOf);
}

function opaque(logged: Logged): OpaqueNode {
  const { work } = logged;
  const written = writtenBy(logged);
  if (work instanceof Dispatch)
    return { logged, written, touched: work.arrays("all").map(({ allocation }) => allocation) };
  const operands = work instanceof MapWork ? [work.inputs, work.extras] : (work as ReduceWork).job;
  return { logged, written, touched: [...written, ...arraysIn(operands).map(allocationOf)] };
}

function fusible(
  given: Computation,
  producerOf: (array: GpuArray) => FusibleNode | undefined,
): FusibleNode {
  const inputs = arraysOf([...given.inputs, ...given.extras]).map(({ input, layout }) => ({
    size: footprint(layout),
    producer: producerOf(input),
  }));
  const unrolled = asMap(given);
  const isOverPairs = !unrolled && inputs.some(({ producer }) => producer && isExpansion(producer));
  // A fold over no axis must be a map, or it would take the rows that its kernel gains for its own.
  const computation =
    (given.reduced.length === 0 && unrolled) || (isOverPairs && acrossShortAxis(given)) || given;
  const { rule, kept, reduced, cost, isTiled } = computation;

  const isCopy = "compute" in rule && rule.compute === passThrough;
  const costs = inputs.map(({ producer }) =>
    producer && !isCopy && (producer.unrolled ?? !isReduction(producer.computation))
      ? producer.costAgain
      : LOAD_COST,
  );
  const origins = inputs.map(({ size, producer }) => Math.min(size, producer?.origins ?? size));
  const ofRows = inputs.find(({ size, producer }) => size === sizeOf(kept) && producer?.rowLength);
  const rowLength = isReduction(computation)
    ? given.isRowwise && !isTiled
      ? sizeOf(reduced)
      : 0
    : (ofRows?.producer?.rowLength ?? 0);
  return {
    computation,
    unrolled,
    costAgain: sizeOf(reduced) * costs.reduce((sum, own) => sum + own, cost),
    // What comes through several inputs is mostly the same, so this does not add them up.
    origins: isReduction(computation) && !unrolled ? sizeOf(kept) : Math.max(1, ...origins),
    rowLength,
  };
}

export function nodesOf(planner: Planner, log: readonly Logged[]): Node[] {
  const producers = new Map<Allocation, FusibleNode | undefined>();
  return log.map((logged) => {
    const { operation, work } = logged;
    const computation =
      work instanceof Dispatch ? undefined : computationOf(planner, operation, work);
    const node = computation && fusible(computation, (array) => producers.get(allocationOf(array)));
    for (const allocation of writtenBy(logged)) producers.set(allocation, node);
    return node ?? opaque(logged);
  });
}
