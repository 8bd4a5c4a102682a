import { checkArray, checkFlag, checkOptions, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray, MaybeArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { ScalarArgument, type Input } from "../../api/launch.js";
import { checkDType, isComplex, isInexact, type DType } from "../../dtype/dtypes.js";
import type { InexactOf, Promote } from "../../dtype/inference.js";
import { inexactOf, promoteAll, realOf, workingOf } from "../../dtype/promotion.js";
import { DTypeError, ShapeError, show } from "../../errors.js";
import { mapParts, realPart } from "../../ir/complex-parts.js";
import { geometricMean, sqrt } from "../../ir/maths/roots.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { layoutOf } from "../../kernels/operands.js";
import { ceilDiv, sameShape, type Shape } from "../../layout/shape.js";
import { abs } from "../elementwise/arithmetic.js";
import { conj } from "../elementwise/parts.js";
import { diagonal } from "../shapes/diagonals.js";
import { average } from "./average.js";
import { difference } from "./magnitudes.js";
import { checkSetting } from "./settings.js";

const WEIGHTS = ["fweights", "aweights"] as const;

/** How to read the tables of observations, each of which holds some of the variables. */
interface Settings {
  readonly rowvar: boolean;
  readonly dtype: DType;
  readonly fweights?: GpuArray;
  readonly aweights?: GpuArray;
}

interface Scatter {
  /** A square matrix of the sums of weighted products of deviations, in the working dtype. */
  readonly products: GpuArray;
  /** The sum of the weights, and how much of it each degree of freedom takes. */
  readonly total: Input;
  readonly perDegree: Input;
}

/** Each table as a matrix with a row for each variable. */
function rowsOf({ operation }: Planner, tables: GpuArray[], rowvar: boolean): GpuArray[] {
  const rows = tables.map((x) =>
    x.ndim < 2 ? x.reshape([1, x.size]) : rowvar ? x : x.transpose(),
  );
  if (rows.every(({ ndim, shape }) => ndim === 2 && shape[1] === rows[0].shape[1])) return rows;
  throw new ShapeError(
    `${operation}: expected vectors or matrices with one ${rowvar ? "column" : "row"} for each ` +
      `observation, not ${tables.map(({ shape }) => `shape ${show(shape)}`).join(" and ")}.`,
  );
}

function weightsOf(
  { operation }: Planner,
  settings: Settings,
  name: (typeof WEIGHTS)[number],
  count: number,
): MaybeArray {
  const weights = settings[name];
  if (weights && isComplex(weights.dtype))
    throw new DTypeError(`${operation}: ${name} must be real, not ${weights.dtype}.`);
  if (weights && !sameShape(weights.shape, [count])) {
    throw new ShapeError(
      `${operation}: ${name} must have one weight for each of the ${count} observations, ` +
        `not shape ${show(weights.shape)}.`,
    );
  }
  return weights?.astype(realOf(workingOf(settings.dtype)));
}

const shift: Compute = ([x, pivot]) => [difference(x, pivot)];

/**
 * Stores each row less its mean. A pivot near the mean comes off first, so that a large mean costs
 * no digits. An observation serves as one, unless its weight might be next to nothing.
 */
function centreInto(planner: Planner, x: GpuArray, weights: MaybeArray, out: GpuArray): void {
  const meanOf = (rows: GpuArray): GpuArray => average(rows, { axis: 1, keepdims: true, weights });
  const near = weights ? meanOf(x).astype(x.dtype) : x.slice(":", ":1");
  const pivot = realOf(out.dtype) === "float64" ? near.astype(out.dtype) : near;
  const shifted = planner.allocate(x.shape, out.dtype);
  mapInto(planner, shift, [x, pivot], [shifted]);
  shifted.sub(meanOf(shifted), { out });
}

const weigh: Compute = ([deviation, weight]) => [mapParts(deviation, (x) => x.mul(sqrt(weight)))];

/** A matrix product adds its terms in a row, which over many observations would cost digits. */
const BLOCK = 1024;

/** `d · dᴴ`, for the deviations that `fill` stores. Blocks of observations meet in a tree. */
function gramOf(
  planner: Planner,
  [variables, count]: Shape,
  dtype: DType,
  fill: (deviations: GpuArray) => void,
): GpuArray {
  // With more variables, longer blocks keep their products no larger than the data.
  const length = Math.min(count, Math.max(BLOCK, variables));
  const blocks = count > 0 ? ceilDiv(count, length) : 1;
  const padded = planner.allocate([variables, blocks * length], dtype);
  fill(padded.slice(":", { stop: count }));
  padded.slice(":", { start: count }).assign(0);
  const [left, right] = [padded, isComplex(dtype) ? conj(padded) : padded].map((x) =>
    x.reshape([variables, blocks, length]),
  );
  return left
    .transpose([1, 0, 2])
    .matmul(right.transpose([1, 2, 0]))
    .sum({ axis: 0 });
}

const shrink: Compute = ([deviation, peak]) => [mapParts(deviation, (x) => x.div(peak))];

/** With `isScaled`, each variable's greatest deviation is its unit, so no square leaves the dtype's range. */
function scatterOf(
  planner: Planner,
  tables: GpuArray[],
  settings: Settings,
  isScaled = false,
): Scatter {
  const rows = rowsOf(planner, tables, settings.rowvar);
  const count = rows[0].shape[1];
  const [f, a] = WEIGHTS.map((name) => weightsOf(planner, settings, name, count));
  const weights = f && a ? f.mul(a) : (f ?? a);
  const variables = rows.reduce((total, { shape }) => total + shape[0], 0);
  const products = gramOf(planner, [variables, count], workingOf(settings.dtype), (deviations) => {
    let stop = 0;
    for (const x of rows) {
      const start = stop;
      stop += x.shape[0];
      centreInto(planner, x, weights, deviations.slice({ start, stop }));
    }
    // Each factor takes the root of the weight, which keeps the matrix symmetric.
    if (weights) mapInto(planner, weigh, [deviations, weights], [deviations]);
    if (isScaled && count > 0) {
      const peaks = abs(deviations).max({ axis: 1, keepdims: true });
      mapInto(planner, shrink, [deviations, peaks], [deviations]);
    }
  });
  return {
    products,
    total: weights?.sum() ?? new ScalarArgument(count),
    perDegree: a ? average(a, { weights }) : new ScalarArgument(1),
  };
}

/** The result of `compute` for each pair of variables. As in NumPy, that of one variable is 0-d. */
function pairwise(planner: Planner, compute: Compute, inputs: Input[], dtype: DType): GpuArray {
  const { shape } = layoutOf(inputs[0]);
  const result = planner.allocate(shape[0] === 1 ? [] : shape, dtype);
  mapInto(planner, compute, inputs, [result.reshape(shape)]);
  return result;
}

const covariance: Compute = ([product, ...scalars]) => {
  const [total, perDegree, ddof] = scalars.map((x) => x.astype(realOf(product.dtype)));
  return [mapParts(product, (part) => part.div(total.sub(ddof.mul(perDegree)).max(0)))];
};

function planCov(
  planner: Planner,
  tables: GpuArray[],
  settings: Settings,
  ddof: ScalarArgument,
): GpuArray {
  const { products, total, perDegree } = scatterOf(planner, tables, settings);
  return pairwise(planner, covariance, [products, total, perDegree, ddof], settings.dtype);
}

const correlation: Compute = ([product, ...squares]) => {
  const [a, b] = squares.map(realPart);
  const scale = geometricMean(a, b);
  return [mapParts(product, (part) => part.div(scale).max(-1).min(1))];
};

function planCorrcoef(planner: Planner, tables: GpuArray[], settings: Settings): GpuArray {
  const { products } = scatterOf(planner, tables, settings, true);
  const squares = diagonal(products);
  const inputs = [products, squares.slice(":", null), squares];
  return pairwise(planner, correlation, inputs, settings.dtype);
}

export interface CorrcoefOptions<
  Y extends DType = DType,
  T extends DType = DType,
> extends DTypeOption<T> {
  /** More variables, with as many observations. They come after those of `x`. */
  readonly y?: GpuArray<Y>;
  /** By default each row is a variable and each column an observation. False swaps the two. */
  readonly rowvar?: boolean;
}

export interface CovOptions<
  Y extends DType = DType,
  T extends DType = DType,
> extends CorrcoefOptions<Y, T> {
  /** The divisor is the number of observations less this: 1 by default, or 0 with `bias`. */
  readonly ddof?: number;
  readonly bias?: boolean;
  /** How many times each observation occurred. A negative weight gives NaN. */
  readonly fweights?: GpuArray;
  /** How much each observation matters, beside the others. */
  readonly aweights?: GpuArray;
}

function checkSample(operation: string, x: unknown, options: CovOptions): [GpuArray[], Settings] {
  const [y, fweights, aweights] = (["y", ...WEIGHTS] as const).map((name) =>
    options[name] === undefined ? undefined : checkArray(operation, name, options[name]),
  );
  const tables = [checkArray(operation, "x", x), ...(y ? [y] : [])];
  const own = promoteAll(
    operation,
    tables.map(({ dtype }) => dtype),
  );
  const { rowvar = true, dtype = inexactOf(own) } = options;
  checkDType(operation, dtype);
  if (!isInexact(dtype) || (isComplex(own) && !isComplex(dtype))) {
    const kind = isComplex(own) ? "complex" : "float";
    throw new DTypeError(`${operation}: ${dtype} cannot hold the result. Ask for a ${kind} dtype.`);
  }
  return [tables, { rowvar: checkFlag(operation, "rowvar", rowvar), dtype, fweights, aweights }];
}

/** The covariance of each pair of variables, as a matrix. Integers give float32. */
export function cov<
  D extends DType,
  Y extends DType = D,
  T extends DType = InexactOf<Promote<D, Y>>,
>(x: GpuArray<D>, options?: CovOptions<Y, T>): GpuArray<NoInfer<T>> {
  const checked = checkOptions("cov", options, [
    "y",
    "rowvar",
    "dtype",
    "ddof",
    "bias",
    ...WEIGHTS,
  ]);
  const { bias = false } = checked;
  const usual = checkFlag("cov", "bias", bias) ? 0 : 1;
  const { ddof = usual } = checked;
  const sample = checkSample("cov", x, checked);
  return run("cov", planCov, ...sample, checkSetting("cov", "ddof", ddof)) as GpuArray<T>;
}

/** Pearson's correlation of each pair of variables, as a matrix. It is NaN for a constant one. */
export function corrcoef<
  D extends DType,
  Y extends DType = D,
  T extends DType = InexactOf<Promote<D, Y>>,
>(x: GpuArray<D>, options?: CorrcoefOptions<Y, T>): GpuArray<NoInfer<T>> {
  const checked = checkOptions("corrcoef", options, ["y", "rowvar", "dtype"]);
  return run("corrcoef", planCorrcoef, ...checkSample("corrcoef", x, checked)) as GpuArray<T>;
}
