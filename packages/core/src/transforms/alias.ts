import { Lease, type Allocation, type ArrayHandle } from "../runtime/memory.js";

/**
 * Another lease on memory that a traced function holds. `grad` gives one to each array that it
 * differentiates, since the same memory, reached in another way, is a constant.
 */
export class Alias extends Lease {
  constructor(
    allocation: Allocation,
    /** The numbers of the parameters that it is, the outermost `grad`'s first. */
    readonly parameters: readonly number[],
  ) {
    super(allocation);
  }
}

export const parametersOf = ({ lease }: ArrayHandle): readonly number[] =>
  lease instanceof Alias ? lease.parameters : [];
