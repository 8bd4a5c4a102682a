// Checks on the accesses of a user's kernel. A thread keeps its first fault in variables and logs it
// as it ends, so that each access costs a comparison and little code.
import type { Complaint, FaultReporter } from "../../api/launch.js";
import { itemSize } from "../../dtype/dtypes.js";
import { ArgumentError } from "../../errors.js";
import type { Builder } from "../../ir/builder.js";
import { variable, when, type Variable } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import { trace } from "../../ir/trace.js";
import type { Value } from "../../ir/value.js";

export interface Bounds {
  /** Runs `access` if the indices lie within `shape`. `array` names it in the error. */
  guard(
    array: string,
    indices: readonly Value[],
    shape: readonly Value[],
    access: () => void,
  ): void;
  /** Logs an error of the kernel's own. */
  fail(complaint: Complaint, detail: Value): void;
  /** The last step of the kernel. */
  report(): void;
}

export const UNCHECKED: Bounds = {
  guard: (_array, _indices, _shape, access) => access(),
  fail() {
    throw new ArgumentError(
      `${trace().emitter.operation}: a kernel with checked: false cannot fail. Leave the option out.`,
    );
  },
  report: () => undefined,
};

/** As unsigned numbers, negative indices are too large. */
function isWithin(index: Value, length: Value): Value {
  const unsigned =
    itemSize(index.dtype) === 8 || itemSize(length.dtype) === 8 ? "uint64" : "uint32";
  return index.astype(unsigned).lt(length.astype(unsigned));
}

export class BoundsChecks implements Bounds {
  readonly #axis: Variable;
  readonly #index: Variable;
  /** Negative until there is a fault. */
  readonly #length: Variable;

  constructor(
    private readonly log: FaultReporter,
    k: Builder,
  ) {
    this.#axis = variable(constant(0, "uint32"), "faultAxis");
    this.#index = variable(constant(0, "int64"), "faultIndex");
    this.#length = variable(k.index(-1), "faultLength");
  }

  guard(
    array: string,
    indices: readonly Value[],
    shape: readonly Value[],
    access: () => void,
  ): void {
    const valid = indices.map((index, axis) => isWithin(index, shape[axis]));
    const note = (isValid: Value, axis: number): void =>
      when(isValid.not().and(this.#length.get().lt(0)), () => {
        this.#axis.set(this.log.codeOf(`axis ${axis} of ${array}`));
        this.#index.set(indices[axis].astype("int64"));
        this.#length.set(shape[axis]);
      });
    const areValid = valid.reduce((all, isValid) => all.and(isValid), constant(true, "bool"));
    when(areValid, access, () => valid.forEach(note));
  }

  fail(complaint: Complaint, detail: Value): void {
    this.log.demand(constant(false, "bool"), complaint, detail);
  }

  report(): void {
    const length = this.#length.get();
    when(length.ge(0), () => this.log.report(this.#axis.get(), this.#index.get(), length));
  }
}
