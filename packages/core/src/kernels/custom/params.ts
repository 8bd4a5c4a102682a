// A kernel's parameters, and the checks of a launch's arguments against them.
import {
  checkArray,
  checkChoice,
  checkInteger,
  checkOptions,
  isPlainObject,
} from "../../api/arguments.js";
import { isGpuArray, type GpuArray } from "../../api/array.js";
import type { ArrayParam } from "../../api/kernel.js";
import { ScalarArgument } from "../../api/launch.js";
import { checkDType, type DType } from "../../dtype/dtypes.js";
import { fits, isScalar } from "../../dtype/scalars.js";
import { ArgumentError, DTypeError, ShapeError, show } from "../../errors.js";
import type { ArrayAccess } from "../../ir/nodes.js";
import { MAX_RANK } from "../../layout/shape.js";
import { checkWritable } from "../operands.js";

export interface Param {
  readonly name: string;
  readonly dtype: DType;
  /** Undefined for a scalar. */
  readonly access?: ArrayAccess;
  /** Undefined if any will do. */
  readonly rank?: number;
}

/** An argument, in the order of the parameters. */
export type KernelOperand = GpuArray | ScalarArgument;

export const isWritten = ({ access }: Param): boolean => access !== undefined && access !== "read";

/** What one kind of kernel allows its arrays. */
export interface ArrayRules {
  readonly accesses: readonly ArrayAccess[];
  readonly defaultRank?: number;
}

function checkParam(kernel: string, name: string, given: unknown, rules: ArrayRules): Param {
  const operation = `${kernel}, parameter ${name}`;
  if (!isPlainObject(given)) {
    checkDType(operation, given);
    return { name, dtype: given };
  }
  const options = checkOptions<Partial<ArrayParam>>(operation, given, ["dtype", "rank", "access"]);
  const { dtype, rank = rules.defaultRank, access = "read" } = options;
  checkDType(operation, dtype);
  if (rank !== undefined && checkInteger(operation, "rank", rank, 0) > MAX_RANK) {
    throw new ArgumentError(`${operation}: no array has ${rank} axes. The most is ${MAX_RANK}.`);
  }
  return { name, dtype, rank, access: checkChoice(operation, "access", access, rules.accesses) };
}

export function checkParams(operation: string, given: unknown, rules: ArrayRules): Param[] {
  if (!isPlainObject(given)) {
    throw new ArgumentError(
      `${operation}: params must be an object such as { x: { dtype: "float32" }, n: "int32" }, ` +
        `not ${show(given)}.`,
    );
  }
  const params = Object.entries(given).map(([name, p]) => checkParam(operation, name, p, rules));
  if (params.some(isWritten)) return params;
  throw new ArgumentError(
    `${operation}: the kernel could change nothing. Give an array access: "readwrite".`,
  );
}

function operandFor(
  operation: string,
  { name, dtype, access }: Param,
  arg: unknown,
): KernelOperand {
  if (access) return checkArray(operation, name, arg);
  if (isScalar(arg)) return new ScalarArgument(arg);
  const advice = isGpuArray(arg)
    ? ` To pass a 0-d array, declare { dtype: "${dtype}", rank: 0 }.`
    : "";
  throw new ArgumentError(`${operation}: ${name} must be a scalar, not ${show(arg)}.${advice}`);
}

/** The part of the checks that every launch repeats. */
export function operandsOf(
  operation: string,
  params: readonly Param[],
  args: unknown,
): KernelOperand[] {
  const names = (): string => params.map(({ name }) => name).join(", ");
  if (!isPlainObject(args)) {
    throw new ArgumentError(`${operation}: expected arguments { ${names()} }, not ${show(args)}.`);
  }
  for (const key in args) {
    if (params.some(({ name }) => name === key)) continue;
    throw new ArgumentError(`${operation}: no parameter ${show(key)}. It has ${names()}.`);
  }
  return params.map((param) => operandFor(operation, param, args[param.name]));
}

/** The part that a plan remembers. */
export function checkOperand(operation: string, param: Param, operand: KernelOperand): void {
  const { name, dtype, rank } = param;
  if (operand instanceof ScalarArgument) {
    if (fits(operand.value, dtype)) return;
    throw new DTypeError(
      `${operation}: ${name} is ${dtype}, which cannot hold ${show(operand.value)}.`,
    );
  }
  if (operand.dtype !== dtype) {
    throw new DTypeError(
      `${operation}: ${name} must be ${dtype}, not ${operand.dtype}. Convert it with astype.`,
    );
  }
  if (rank !== undefined && operand.ndim !== rank) {
    throw new ShapeError(
      `${operation}: ${name} must have rank ${rank}, but has shape ${show(operand.shape)}. ` +
        `Reshape it, or change the parameter's rank.`,
    );
  }
  if (isWritten(param)) checkWritable(`${operation}, parameter ${name}`, operand);
}
