// Gives a kernel's body traced stand-ins for its arguments, and notes which bytes each one needs.
import {
  FaultLogArgument,
  Positions,
  ScalarArgument,
  type Complaint,
  type FaultReporter,
} from "../api/launch.js";
import type { DType } from "../dtype/dtypes.js";
import { defaultDType, type Scalar } from "../dtype/scalars.js";
import type { IndexDType } from "../ir/builder.js";
import { when } from "../ir/control.js";
import { constant, partTypes, partValues } from "../ir/machine.js";
import type { Parameter } from "../ir/nodes.js";
import { markLaunchNumber } from "../ir/reciprocal.js";
import { Storage } from "../ir/storage.js";
import { Source, Tensor, type Geometry } from "../ir/tensor.js";
import { oncePerKernel, trace } from "../ir/trace.js";
import { Value, type Untyped } from "../ir/value.js";
import { indexChecker, logFault } from "./faults.js";
import type { Allocation } from "./memory.js";
import { mapLeaves, type Leaf } from "./signature.js";

export type Meaning =
  | { readonly is: "number" | "offset" | "serial" }
  | { readonly is: "operation"; readonly subject?: string | Complaint }
  | { readonly is: "length" | "stride"; readonly axis: number }
  | { readonly is: "scalar" };

/** One value in the argument bytes: something about one leaf of the arguments. */
export type Field = Meaning & {
  readonly leaf: number;
  /** What the host makes of that value first. */
  readonly derive?: (scalar: Scalar) => Scalar;
  readonly dtype: DType;
  readonly parts: readonly Pick<Parameter, "type" | "byteOffset">[];
};

export const derivedValue = (field: Field, given: Scalar): Scalar =>
  field.derive ? field.derive(given) : given;

export function writeField(view: DataView, field: Field, given: Scalar): void {
  const { dtype, parts } = field;
  const scalar = derivedValue(field, given);
  if (dtype === "int32") return view.setInt32(parts[0].byteOffset, Number(scalar), true);
  const values = partValues(scalar, dtype, parts.length);
  for (let i = 0; i < parts.length; i++) {
    const { type, byteOffset } = parts[i];
    const value = values[i];
    if (typeof value === "bigint") view.setBigInt64(byteOffset, value, true);
    else if (type === "float32") view.setFloat32(byteOffset, value, true);
    else if (type === "float64") view.setFloat64(byteOffset, value, true);
    else view.setInt32(byteOffset, value, true);
  }
}

export class Binder {
  readonly fields: Field[] = [];
  /** For each of the kernel's buffers, the first leaf that lies in it. */
  readonly bufferLeaves: number[] = [];
  readonly #storages = new Map<Allocation | FaultLogArgument, Storage>();
  #leafCount = 0;

  constructor(private readonly indexDType: IndexDType) {}

  bind(args: unknown): unknown {
    return mapLeaves(args, (leaf, name) => this.#standIn(leaf, this.#leafCount++, name));
  }

  #standIn(leaf: Leaf, index: number, name: string): unknown {
    if (typeof leaf === "number") return this.#index(index, name, { is: "number" });
    if (leaf instanceof ScalarArgument) return this.#scalar(index, name, leaf.value);
    if (leaf instanceof Positions) {
      return new Source(this.#geometry(index, name, leaf.layout.shape.length), (at) => at);
    }
    if (leaf instanceof FaultLogArgument) return this.#reporter(leaf, index);
    const storage = this.#storage(leaf.allocation, index, name, leaf.form.dtype);
    return new Tensor(this.#geometry(index, name, leaf.form.shape.length), storage);
  }

  #reporter(leaf: FaultLogArgument, index: number): FaultReporter {
    const log = this.#storage(leaf, index, "faults", "uint32");
    const serial = this.#declare(index, "serial", "uint32", { is: "serial" });
    const complaints: Complaint[] = [];
    const codeOf = (subject?: string | Complaint): Value => {
      if (typeof subject === "function" && !complaints.includes(subject)) complaints.push(subject);
      const name =
        typeof subject === "function"
          ? `complaint${complaints.indexOf(subject)}`
          : (subject ?? "operation");
      return this.#declare(index, name, "uint32", { is: "operation", subject });
    };
    return {
      check: (given, length) => indexChecker(log, serial, codeOf()).check(given, length),
      demand: (isValid, complaint, at = constant(0, "int32")) =>
        when(isValid.not(), () => logFault(log, serial, codeOf(complaint), at, at)),
      codeOf,
      report: (axis, given, length) => logFault(log, serial, axis, given, length),
    };
  }

  /** Arrays that share memory share a binding: WebGPU demands it, and `restrict` relies on it. */
  #storage(key: Allocation | FaultLogArgument, leaf: number, name: string, dtype: DType): Storage {
    const known = this.#storages.get(key);
    if (known) return known;
    const storage = new Storage(name, dtype);
    this.#storages.set(key, storage);
    this.bufferLeaves.push(leaf);
    return storage;
  }

  #geometry(leaf: number, name: string, rank: number): Geometry {
    return {
      rank,
      offset: () => this.#index(leaf, `${name}Offset`, { is: "offset" }),
      length: (axis) => this.#index(leaf, `${name}Length${axis}`, { is: "length", axis }),
      stride: (axis) => this.#index(leaf, `${name}Stride${axis}`, { is: "stride", axis }),
    };
  }

  #scalar(leaf: number, name: string, sample: Scalar): Source {
    const untyped: Untyped = {
      sample,
      isLiteral: false,
      as: (dtype, derived) =>
        this.#declare(leaf, name + (derived?.name ?? ""), dtype, {
          is: "scalar",
          derive: derived?.derive,
        }),
    };
    const zero = (): Value => constant(0, this.indexDType);
    const geometry = { rank: 0, offset: zero, length: zero, stride: zero };
    return new Source(geometry, () => new Value(defaultDType(sample), untyped));
  }

  #index(leaf: number, name: string, meaning: Meaning): Value {
    const declared = this.#declare(leaf, name, this.indexDType, meaning);
    markLaunchNumber(declared, (derived) =>
      this.#declare(leaf, name + derived.name, "uint32", { ...meaning, derive: derived.derive }),
    );
    return new Value(this.indexDType, declared.parts, true);
  }

  #declare<D extends DType>(
    leaf: number,
    name: string,
    dtype: D,
    meaning: Meaning & Pick<Field, "derive">,
  ): Value<D> {
    const parts = oncePerKernel(`${leaf} ${name} ${dtype}`, () => {
      const { emitter } = trace();
      const types = partTypes(dtype);
      const parameters = types.map((type) =>
        emitter.parameter(name, type === "bool" ? "uint32" : type),
      );
      this.fields.push({ leaf, dtype, parts: parameters, ...meaning });
      return parameters;
    });
    return dtype === "bool" ? new Value("uint32", parts).astype(dtype) : new Value(dtype, parts);
  }
}
