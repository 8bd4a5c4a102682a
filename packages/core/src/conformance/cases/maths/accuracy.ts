import { elementwise, type Device, type DType, type Value } from "../../../index.js";
import type { HostArray } from "../../host-array.js";
import {
  bitsOf,
  COMPLEXES,
  epsilonOf,
  FLOATS,
  leastNormalOf,
  magnitude,
  roundTo,
  toComplex,
  ulpOf,
  type Element,
} from "../../numbers.js";
import { download } from "../../placement.js";
import { Random } from "../../random.js";
import { COMPLEX_FUNCTIONS, pointsFor } from "./complex-functions.js";
import { argumentsFor, REAL_FUNCTIONS } from "./real-functions.js";

/** The error that the library allows itself, in ULP of a real result and of a complex one's modulus. */
export const ALLOWED_ULPS = { real: 4, complex: 8 };

/** The options of `measureAccuracy`. */
export interface AccuracyOptions {
  /** Keeps the functions whose names match this. */
  readonly filter?: RegExp;
  readonly seed?: number;
  /** Random arguments for each real function, 10,000 by default. Complex ones get a tenth as many. */
  readonly samples?: number;
}

/** The worst error that one function made in one dtype. */
export interface Accuracy {
  readonly name: string;
  readonly dtype: DType;
  /** Infinity if a NaN was wrong. */
  readonly ulps: number;
  readonly allowedUlps: number;
}

/** An exact result, and the size in whose last places its error counts. */
type Reference = readonly [exact: Element, scale: number];

function errorOf(
  actual: Element,
  [exact, scale]: Reference,
  dtype: DType,
  flushes: boolean,
): number {
  const largest = (2 / leastNormalOf(dtype)) * (2 - epsilonOf(dtype));
  const finite = (x: number): number => Math.max(-largest, Math.min(largest, x));
  const errors = (["re", "im"] as const).map((part) => {
    const [got, wanted] = [toComplex(actual)[part], toComplex(exact)[part]];
    if (Object.is(got, Number.isFinite(got) ? wanted : roundTo(wanted, dtype))) return 0;
    if (flushes && got === 0 && Math.abs(wanted) < leastNormalOf(dtype)) return 0;
    const error = Math.abs(finite(got) - wanted) / ulpOf(finite(scale), dtype);
    return Number.isNaN(error) ? Infinity : error;
  });
  return Math.max(...errors);
}

async function worstError(
  device: Device,
  traced: (...values: Value[]) => Value,
  inputs: readonly HostArray[],
  reference: (i: number) => Reference,
): Promise<number> {
  const [{ dtype }] = inputs;
  using result = device.scope(() =>
    elementwise((...values: Value[]) => traced(...values))(
      ...inputs.map(({ values }) => device.array([...values], { dtype })),
    ),
  );
  const flushes = device.info.features.flushesSubnormals && bitsOf(dtype) === 32;
  const { values } = await download(result);
  return values.reduce<number>(
    (worst, actual, i) => Math.max(worst, errorOf(actual, reference(i), dtype, flushes)),
    0,
  );
}

/** Measures every maths function in every inexact dtype that the device has, one at a time. */
export async function* measureAccuracy(
  device: Device,
  { filter = /./, seed = 1, samples = 10_000 }: AccuracyOptions = {},
): AsyncGenerator<Accuracy> {
  const { dtypes, features } = device.info;
  const isChosen = ({ name }: { name: string }): boolean => name.search(filter) >= 0;

  for (const dtype of FLOATS.filter((candidate) => dtypes.includes(candidate))) {
    const inputs = argumentsFor(
      new Random(seed, dtype),
      dtype,
      samples,
      !features.flushesSubnormals,
    );
    for (const { name, traced, oracle, floor } of REAL_FUNCTIONS.filter(isChosen)) {
      const ulps = await worstError(device, traced, inputs, (i) => {
        const [x, y] = inputs.map(({ values }) => values[i]);
        const exact = oracle(x, y);
        return [exact, Math.max(Math.abs(exact), floor(x, y))];
      });
      yield { name, dtype, ulps, allowedUlps: ALLOWED_ULPS.real };
    }
  }
  for (const dtype of COMPLEXES.filter((candidate) => dtypes.includes(candidate))) {
    const points = pointsFor(new Random(seed, dtype), dtype, samples / 10);
    for (const { name, traced, oracle } of COMPLEX_FUNCTIONS.filter(isChosen)) {
      const ulps = await worstError(device, traced, [points], (i) => {
        const exact = oracle(points.values[i]);
        return [exact, magnitude(exact)];
      });
      yield { name, dtype, ulps, allowedUlps: ALLOWED_ULPS.complex };
    }
  }
}
