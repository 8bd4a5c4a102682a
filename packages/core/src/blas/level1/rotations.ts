// The routines that apply a plane rotation to two vectors.
import { checkArray, checkOperand, checkOptions, run } from "../../api/arguments.js";
import { isGpuArray, type GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { isComplex, type DType, type FloatDType } from "../../dtype/dtypes.js";
import { realOf } from "../../dtype/promotion.js";
import { DTypeError } from "../../errors.js";
import { conjugate } from "../../ir/complex-parts.js";
import type { Compute } from "../../kernels/map.js";
import type { Factor } from "../../kernels/product.js";
import { widened } from "../../kernels/reduction.js";
import { range } from "../../layout/shape.js";
import {
  batchOf,
  checkFactorDType,
  commonDType,
  type BlasDType,
  type Coefficient,
} from "../arguments.js";
import { isRealFactor, multiply } from "../factors.js";
import { checkPair, checkSettingBatch, updatePair } from "./pairs.js";

const rotate: Compute = ([x, y, c, s]) => {
  const conjugated = isRealFactor(s) ? s : conjugate(s.astype(x.dtype));
  return [multiply(c, x).add(multiply(s, y)), multiply(c, y).sub(multiply(conjugated, x))];
};

function planRot(planner: Planner, x: GpuArray, y: GpuArray, c: Factor, s: Factor): void {
  const { operation } = planner;
  checkPair(operation, x, y);
  checkFactorDType(operation, "c", c, realOf(x.dtype));
  checkFactorDType(operation, "s", s, x.dtype);
  const settings = Object.entries({ c, s }).map(([name, factor]) => {
    if (!isGpuArray(factor)) return factor;
    checkSettingBatch(operation, name, factor.shape, x);
    return factor.slice("...", null);
  });
  updatePair(planner, rotate, x, y, settings);
}

/** A rotation, or as arrays one for each of a batch. `rotg` makes them. */
export interface RotOptions {
  /** The cosine, which is real. */
  readonly c: number | GpuArray;
  /** The sine. */
  readonly s: Coefficient;
}

/** `[x, y] = [c · x + s · y, c · y - conj(s) · x]`. */
export function rot<D extends BlasDType>(
  x: GpuArray<D>,
  y: GpuArray<D>,
  options: RotOptions,
): void {
  const { c, s } = checkOptions("rot", options, ["c", "s"]);
  const pair = [checkArray("rot", "x", x), checkArray("rot", "y", y)] as const;
  run("rot", planRot, ...pair, checkOperand("rot", "c", c), checkOperand("rot", "s", s));
}

/** The dtype of a modified rotation's operands, which BLAS defines for real numbers alone. */
export function realDType(routine: string, arrays: Readonly<Record<string, GpuArray>>): DType {
  const dtype = commonDType(routine, arrays);
  if (!isComplex(dtype)) return dtype;
  const [name] = Object.keys(arrays);
  throw new DTypeError(`${routine}: ${name} is ${dtype}, but must be real. Use rotg and rot.`);
}

const transform: Compute = (values) => {
  const [x, y, flag, h11, h21, h12, h22] = values.map(widened);
  const [isIdentity, hasUnitDiagonal, hasUnitCorners] = [flag.eq(-2), flag.eq(0), flag.gt(0)];
  const diagonal = [h11, h22].map((h) => hasUnitDiagonal.select(1, h));
  const first = diagonal[0].mul(x).add(hasUnitCorners.select(1, h12).mul(y));
  const second = hasUnitCorners.select(-1, h21).mul(x).add(diagonal[1].mul(y));
  return [isIdentity.select(x, first), isIdentity.select(y, second)];
};

function planRotm(planner: Planner, x: GpuArray, y: GpuArray, param: GpuArray): void {
  const { operation } = planner;
  realDType(operation, { x, y, param });
  checkPair(operation, x, y);
  checkSettingBatch(operation, "param", batchOf(operation, "param", param, [5]), x);
  updatePair(
    planner,
    transform,
    x,
    y,
    range(5).map((i) => param.slice("...", i, null)),
  );
}

/**
 * `[x, y] = [h11 · x + h12 · y, h21 · x + h22 · y]`, where `param` is `[flag, h11, h21, h12, h22]`.
 * Flag 0 implies `h11 = h22 = 1`, flag 1 implies `h12 = 1` and `h21 = -1`, and flag -2 the identity.
 */
export function rotm<D extends FloatDType>(
  x: GpuArray<D>,
  y: GpuArray<D>,
  param: GpuArray<D>,
): void {
  const pair = [checkArray("rotm", "x", x), checkArray("rotm", "y", y)] as const;
  run("rotm", planRotm, ...pair, checkArray("rotm", "param", param));
}
