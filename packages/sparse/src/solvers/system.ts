// A system of equations as a caller gives it, and as the methods take it.
import { ArgumentError, DTypeError, isGpuArray, resultType, ShapeError } from "@gpuarray/core";
import type { DType, GpuArray, Promote } from "@gpuarray/core";
import { checkInteger, show } from "@gpuarray/core/library";
import { checkFit, checkVector, like } from "../arguments.js";
import { isCsr, type CsrMatrix } from "../matrix.js";
import { readOnly } from "../structure.js";

/** A square matrix, sparse or dense, or a function that gives its product with a vector of `D`. */
export type LinearOperator<D extends DType = DType, Of extends DType = D> =
  CsrMatrix<Of> | GpuArray<Of> | ((x: GpuArray<D>) => GpuArray);

/** The dtype of a solution: the wider of the matrix's and that of `b`, and at least float32. */
export type Solved<B extends DType, A extends DType> = Promote<Promote<B, A>, "float32">;

/** The options that the solvers share, for a solution of `D`. */
export interface SolverOptions<D extends DType = DType> {
  /** The first guess; zeros by default. */
  readonly x0?: GpuArray;
  /** The residual to reach, relative to ‖b‖; 10⁻⁵ by default. */
  readonly rtol?: number;
  /** The most steps to take; by default ten for each unknown. */
  readonly maxiter?: number;
  /** Something near the inverse of the matrix. */
  readonly preconditioner?: LinearOperator<D, DType>;
}

export const SOLVER_OPTIONS = ["x0", "rtol", "maxiter", "preconditioner"] as const;

export type Working = "float32" | "float64" | "complex64" | "complex128";

export type Vector = GpuArray<Working>;

export interface Operators {
  readonly a: LinearOperator;
  readonly preconditioner: LinearOperator | undefined;
}

export interface System {
  readonly operators: Operators;
  readonly dtype: Working;
  readonly b: GpuArray;
  readonly x0: GpuArray | undefined;
  readonly rtol: number;
  readonly maxiter: number;
}

/** An absent operator is the identity. */
export function apply(operator: LinearOperator | undefined, x: Vector): Vector {
  if (operator === undefined) return x;
  // Every operator is known to keep the system's dtype.
  if (typeof operator === "function") return operator(x) as Vector;
  const matrix: { matmul(x: GpuArray): GpuArray } = operator;
  return matrix.matmul(x) as Vector;
}

const isMatrix = (value: unknown): value is CsrMatrix | GpuArray =>
  isCsr(value) || isGpuArray(value);

function checkHeld(operation: string, name: string, given: DType, dtype: DType): void {
  if (resultType(given, dtype) === dtype) return;
  throw new DTypeError(
    `${operation}: ${name} is ${given}, which a system of ${dtype} cannot hold. ` +
      `Convert it, or b, with astype.`,
  );
}

function checkOperator(
  operation: string,
  name: string,
  given: unknown,
  b: GpuArray,
  dtype: DType,
): LinearOperator {
  if (typeof given === "function") {
    const result = `the result of ${name}`;
    return (x) => {
      const product: unknown = (given as (x: GpuArray) => unknown)(readOnly(x));
      const y = checkFit(operation, result, product, like("b", b));
      if (y.dtype === dtype) return y;
      checkHeld(operation, result, y.dtype, dtype);
      return y.astype(dtype);
    };
  }
  if (!isMatrix(given)) {
    throw new ArgumentError(
      `${operation}: ${name} must be a CsrMatrix, a GpuArray or a function, not ${show(given)}.`,
    );
  }
  if (given.device !== b.device) {
    throw new ArgumentError(`${operation}: ${name} and b are on different devices. Move one.`);
  }
  if (given.shape.length !== 2 || given.shape.some((side) => side !== b.size)) {
    throw new ShapeError(
      `${operation}: ${name} must have shape ${show([b.size, b.size])}, as b has ${b.size} ` +
        `elements, not ${show(given.shape)}.`,
    );
  }
  checkHeld(operation, name, given.dtype, dtype);
  return given;
}

export function checkSystem(
  operation: string,
  a: unknown,
  rightSide: unknown,
  options: SolverOptions,
): System {
  const b = checkVector(operation, "b", rightSide);
  const { x0, rtol = 1e-5, maxiter = 10 * b.size, preconditioner } = options;
  const dtype = resultType(b.dtype, (isMatrix(a) ? a : b).dtype, "float32");
  const operators = {
    a: checkOperator(operation, "a", a, b, dtype),
    preconditioner:
      preconditioner === undefined
        ? undefined
        : checkOperator(operation, "preconditioner", preconditioner, b, dtype),
  };
  if (x0 !== undefined)
    checkHeld(operation, "x0", checkFit(operation, "x0", x0, like("b", b)).dtype, dtype);
  if (typeof rtol !== "number" || !(rtol >= 0))
    throw new ArgumentError(
      `${operation}: rtol must be a number of at least 0, not ${show(rtol)}.`,
    );
  return { operators, dtype, b, x0, rtol, maxiter: checkInteger(operation, "maxiter", maxiter, 0) };
}
