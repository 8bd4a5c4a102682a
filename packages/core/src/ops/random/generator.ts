import { checkInteger, checkOptions, run } from "../../api/arguments.js";
import { DISPOSE, INTERNALS, type GpuArray } from "../../api/array.js";
import type { Context, Planner } from "../../api/context.js";
import { ScalarArgument } from "../../api/launch.js";
import type {
  IntegersOptions,
  NormalOptions,
  RandomGenerator,
  RandomOptions,
  UniformOptions,
} from "../../api/random.js";
import {
  checkDType,
  integerRange,
  isFloat,
  isInteger,
  itemSize,
  type DType,
  type FloatDType,
  type IntegerDType,
} from "../../dtype/dtypes.js";
import { workingOf } from "../../dtype/promotion.js";
import { ROUNDING } from "../../dtype/rounding.js";
import { ArgumentError, DisposedError, DTypeError, show } from "../../errors.js";
import { orderByMerging } from "../../kernels/sort-merge.js";
import { checkShape } from "../../layout/shape.js";
import * as distributions from "./distributions.js";
import { createState, planDraw, type Distribution } from "./draw.js";

function checkFloatDType(operation: string, dtype: unknown = "float32"): FloatDType {
  checkDType(operation, dtype);
  if (isFloat(dtype)) return dtype;
  throw new DTypeError(
    `${operation}: ${dtype} is no float dtype. Use float16, float32 or float64.`,
  );
}

/** `value` rounded to `dtype`. */
function checkFinite(operation: string, name: string, value: unknown, dtype: FloatDType): number {
  const rounded = typeof value === "number" ? ROUNDING[dtype](value) : NaN;
  if (Number.isFinite(rounded)) return rounded;
  throw new ArgumentError(
    `${operation}: ${name} must be a number that is finite in ${dtype}, not ${show(value)}.`,
  );
}

function checkWhole(operation: string, name: string, value: unknown): bigint {
  if (typeof value === "bigint" || Number.isInteger(value)) return BigInt(value as number | bigint);
  throw new ArgumentError(`${operation}: ${name} must be an integer, not ${show(value)}.`);
}

function checkSeed(given: unknown): bigint {
  if (given === undefined) return crypto.getRandomValues(new BigUint64Array(1))[0];
  const seed = checkWhole("random", "seed", given);
  if (seed === BigInt.asUintN(64, seed)) return seed;
  throw new ArgumentError(`random: seed must be from 0 to 2^64 - 1, not ${show(given)}.`);
}

/** The order of random keys, which at 64 bits almost never tie. */
const planPermutation = (planner: Planner, state: GpuArray, n: number): GpuArray<"int32"> =>
  orderByMerging(planner, planDraw(planner, state, distributions.rawBits, [n], "uint64", []));

export class PhiloxGenerator implements RandomGenerator {
  declare [Symbol.dispose]: () => void;
  readonly seed: bigint;
  #state: GpuArray | undefined;

  constructor(context: Context, options?: RandomOptions) {
    this.seed = checkSeed(checkOptions("random", options, ["seed"]).seed);
    this.#state = createState(context, this.seed);
    this.#state[INTERNALS].hold();
  }

  uniform<D extends FloatDType>(shape: unknown, options?: UniformOptions<D>): GpuArray<D> {
    const checked = checkOptions("uniform", options, ["low", "high", "dtype"]);
    const { low: from = 0, high: to = 1 } = checked;
    const dtype = checkFloatDType("uniform", checked.dtype);
    const low = checkFinite("uniform", "low", from, dtype);
    const high = checkFinite("uniform", "high", to, dtype);
    if (low >= high) {
      throw new ArgumentError(`uniform: low ${from} must be less than high ${to}, in ${dtype}.`);
    }
    const span = checkFinite("uniform", "high - low", high - low, workingOf(dtype) as FloatDType);
    return this.#draw("uniform", distributions.uniform, shape, dtype, [low, high, span]);
  }

  normal<D extends FloatDType>(shape: unknown, options?: NormalOptions<D>): GpuArray<D> {
    const checked = checkOptions("normal", options, ["loc", "scale", "dtype"]);
    const { loc = 0, scale = 1 } = checked;
    const dtype = checkFloatDType("normal", checked.dtype);
    checkFinite("normal", "loc", loc, dtype);
    checkFinite("normal", "scale", scale, dtype);
    if (scale < 0) throw new ArgumentError(`normal: scale must be at least 0, not ${scale}.`);
    return this.#draw("normal", distributions.normal, shape, dtype, [loc, scale]);
  }

  integers<D extends IntegerDType>(shape: unknown, options: IntegersOptions<D>): GpuArray<D> {
    const checked = checkOptions("integers", options, ["low", "high", "dtype"]);
    const { low: from = 0, high: to, dtype = "int32" } = checked;
    checkDType("integers", dtype);
    if (!isInteger(dtype)) {
      throw new DTypeError(`integers: ${show(dtype)} is no integer dtype. Use astype afterwards.`);
    }
    const [low, high] = [checkWhole("integers", "low", from), checkWhole("integers", "high", to)];
    if (low >= high)
      throw new ArgumentError(`integers: low ${low} must be less than high ${high}.`);
    const [min, max] = integerRange(dtype);
    if (low < min || high - 1n > max) {
      throw new DTypeError(
        `integers: ${low} to ${high - 1n} do not all fit in ${dtype}. Choose another dtype.`,
      );
    }
    const bits = itemSize(dtype) === 8 ? 64 : 32;
    const count = high - low;
    const surplus = (1n << BigInt(bits)) % count;
    const parameters = [low, count, surplus].map((x) => BigInt.asUintN(bits, x));
    return this.#draw("integers", distributions.integers, shape, dtype, parameters);
  }

  permutation(n: number): GpuArray<"int32"> {
    checkInteger("permutation", "n", n, 0);
    if (n >= 2 ** 31) throw new ArgumentError(`permutation: n must fit in int32, not ${n}.`);
    return run("permutation", planPermutation, this.#stateFor("permutation"), n);
  }

  dispose(): void {
    this.#state?.dispose();
    this.#state = undefined;
  }

  #stateFor(operation: string): GpuArray {
    if (this.#state) return this.#state;
    throw new DisposedError(
      `${operation}: the generator was disposed. device.random makes another.`,
    );
  }

  #draw<D extends DType>(
    operation: string,
    distribution: Distribution,
    shape: unknown,
    dtype: DType,
    parameters: readonly (number | bigint)[],
  ): GpuArray<D> {
    return run(
      operation,
      planDraw,
      this.#stateFor(operation),
      distribution,
      checkShape(operation, shape),
      dtype,
      parameters.map((parameter) => new ScalarArgument(parameter)),
    ) as GpuArray<D>;
  }

  static {
    this.prototype[DISPOSE] = function (this: PhiloxGenerator) {
      this.dispose();
    };
  }
}
