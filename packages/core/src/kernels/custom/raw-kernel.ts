import { checkOptions, isPlainObject } from "../../api/arguments.js";
import { INTERNALS, isGpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Extent, KernelDefinition, KernelParams } from "../../api/kernel.js";
import type { RawSource, RawTemplate } from "../../api/launch.js";
import { isComplex, itemSize } from "../../dtype/dtypes.js";
import { ArgumentError, DTypeError, show } from "../../errors.js";
import type { Grid } from "../../ir/nodes.js";
import { isContiguous } from "../../layout/strides.js";
import { copyOf, mapInto, passThrough } from "../map.js";
import { Definition, type NamedOperands } from "./definition.js";
import { isWritten, type KernelOperand, type Param } from "./params.js";

/** A kernel's statements, alone or with a header of declarations to stand before the kernel. */
type Text = string | { readonly header?: string; readonly body: string };

/** What `rawKernel` takes. */
export interface RawKernelOptions<P extends KernelParams = KernelParams> {
  /** The name in errors and profiles. */
  readonly name: string;
  /** The source knows each by its name. */
  readonly params: P;
  /** By dialect. Other backends may name their own. */
  readonly source: {
    readonly [Dialect in "wgsl" | "cuda" | "opencl" | (string & {})]?: Text;
  };
  /** For a kernel that is right with only one. */
  readonly groupSize?: Extent;
}

/** The code around the body has `args`, `Arguments`, and names that end in _ and a number. */
const NAME = /^(?!args$|Arguments$|.*_\d+$)[A-Za-z]\w*$/;

function checkParam(operation: string, { name, dtype, access }: Param): void {
  if (!NAME.test(name)) {
    throw new ArgumentError(
      `${operation}: source cannot know a parameter as ${show(name)}. Use a letter, then letters, ` +
        `digits and _, but not args, Arguments, or a name that ends in _ and a number.`,
    );
  }
  const isPlain = itemSize(dtype) >= 4 && !isComplex(dtype);
  if (isPlain || access === "read" || access === "readwrite") return;
  throw new DTypeError(
    `${operation}: ${name} cannot be ${access ? "an atomic array" : "a scalar"} of ${dtype}. ` +
      `Use a float or an integer of 32 or 64 bits.`,
  );
}

function checkText(operation: string, dialect: string, text: unknown): RawSource {
  const { header = "", body } = isPlainObject(text)
    ? checkOptions(operation, text, ["header", "body"])
    : { body: text };
  if (typeof header === "string" && typeof body === "string") return { header, body };
  throw new ArgumentError(
    `${operation}: source.${dialect} must be a string, or { header, body } with strings, ` +
      `not ${show(text)}.`,
  );
}

function checkSources(operation: string, source: unknown): Map<string, RawSource> {
  const given = Object.entries(isPlainObject(source) ? source : {}).filter(
    ([, text]) => text !== undefined,
  );
  if (given.length === 0) {
    throw new ArgumentError(
      `${operation}: source must have one or more of { wgsl, cuda, opencl }, not be ${show(source)}.`,
    );
  }
  return new Map(given.map(([dialect, text]) => [dialect, checkText(operation, dialect, text)]));
}

class RawDefinition extends Definition {
  readonly kind = "rawKernel";
  readonly #template: RawTemplate;

  constructor(options: Partial<RawKernelOptions>) {
    super("rawKernel", options, { accesses: ["read", "readwrite", "atomic"] });
    const { name, paramList: params } = this;
    params.forEach((param) => checkParam(name, param));
    this.#template = { name, params, sources: checkSources(name, options.source) };
  }

  launch(planner: Planner, args: NamedOperands, groups: Grid, groupSize: Grid): void {
    planner.launchRaw(this.#template, args, groups, groupSize);
  }

  override check(param: Param, operand: KernelOperand): void {
    super.check(param, operand);
    if (!isGpuArray(operand) || isContiguous(operand)) return;
    throw new ArgumentError(
      `${this.name}: a raw kernel takes contiguous arrays, but ${param.name} has shape ` +
        `${show(operand.shape)} and strides ${show(operand.strides)}. Pass a copy() of it.`,
    );
  }

  /** Without pointers, an array must start where its buffer does, and have it to itself. */
  override stage(
    planner: Planner,
    operands: readonly KernelOperand[],
    groups: Grid,
    groupSize: Grid,
  ): void {
    const taken = new Set<object>();
    const staged = operands.map((x) => {
      if (planner.target.pointers || !isGpuArray(x)) return x;
      const { allocation } = x[INTERNALS];
      if (x.offset !== 0 || taken.has(allocation)) return copyOf(planner, x);
      taken.add(allocation);
      return x;
    });
    super.stage(planner, staged, groups, groupSize);
    for (const [i, x] of operands.entries()) {
      if (staged[i] !== x && isGpuArray(x) && isWritten(this.paramList[i])) {
        mapInto(planner, passThrough, [staged[i]], [x]);
      }
    }
  }
}

/**
 * Defines a kernel in the backends' own languages, for contiguous arrays. `source` holds its body,
 * and the signature comes from `params`. Nothing checks its accesses.
 *
 * @example
 * const twice = rawKernel({
 *   name: "twice",
 *   params: { x: { dtype: "float32", access: "readwrite" }, n: "uint32" },
 *   source: {
 *     wgsl: "if (global_id.x < n) { x[global_id.x] *= 2; }",
 *     opencl: "if (get_global_id(0) < n) x[get_global_id(0)] *= 2;",
 *   },
 * });
 */
export function rawKernel<const P extends KernelParams>(
  options: RawKernelOptions<P>,
): KernelDefinition<P>;
export function rawKernel(options: RawKernelOptions): KernelDefinition {
  return new RawDefinition(
    checkOptions("rawKernel", options, ["name", "params", "source", "groupSize"]),
  );
}
