// Every real maths function beside its oracle, and arguments that try them all.
import * as library from "../../../index.js";
import type { DType, Value } from "../../../index.js";
import { HostArray, range } from "../../host-array.js";
import { epsilonOf, leastNormalOf, roundTo } from "../../numbers.js";
import type { Random } from "../../random.js";
import { edgesOf } from "../../samples.js";
import * as special from "./special-oracles.js";

export interface RealFunction {
  readonly name: string;
  readonly traced: (x: Value, y: Value) => Value;
  readonly oracle: (x: number, y: number) => number;
  /** Where terms cancel, the error is in last places of this if the result is smaller. */
  readonly floor: (x: number, y: number) => number;
}

const UNARY = {
  exp: Math.exp,
  exp2: (x: number) => 2 ** x,
  expm1: Math.expm1,
  log: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  log1p: Math.log1p,
  sqrt: Math.sqrt,
  cbrt: Math.cbrt,
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  arcsin: Math.asin,
  arccos: Math.acos,
  arctan: Math.atan,
  sinh: Math.sinh,
  cosh: Math.cosh,
  tanh: Math.tanh,
  arcsinh: Math.asinh,
  arccosh: Math.acosh,
  arctanh: Math.atanh,
  sigmoid: special.sigmoid,
  softplus: (x: number) => special.logaddexp(x, 0),
  erf: special.erf,
  erfc: special.erfc,
  erfinv: special.erfinv,
  gamma: special.gamma,
  lgamma: special.lgamma,
  digamma: special.digamma,
};

const BINARY = {
  arctan2: Math.atan2,
  hypot: Math.hypot,
  logaddexp: special.logaddexp,
  power: (x: number, y: number) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
};

const FLOORS: Partial<Record<string, RealFunction["floor"]>> = {
  lgamma: (x) => (x < -2 ? 1 : 0),
  digamma: (x) => (x < 0 ? 1 : 0),
  logaddexp: (a, b) => Math.abs(Math.max(a, b)),
};

export const namesIn = <Table extends object>(table: Table): (keyof Table)[] =>
  Object.keys(table) as (keyof Table)[];

export const REAL_FUNCTIONS: readonly RealFunction[] = [
  ...namesIn(UNARY).map((name) => ({
    name,
    traced: (x: Value) => library[name](x),
    oracle: UNARY[name],
  })),
  ...namesIn(BINARY).map((name) => ({
    name,
    traced: (x: Value, y: Value) => library[name](x, y),
    oracle: BINARY[name],
  })),
].map((entry) => ({ ...entry, floor: FLOORS[entry.name] ?? (() => 0) }));

/** The float32 and the float64 that are nearest to a multiple of π/2. */
const HARDEST_ANGLES = [16367173 * 2 ** 72, 6381956970095103 * 2 ** 797];

const DIGAMMA_ROOT = 1.4616321449683622;

/** Every pair of edges, then `count` pairs from all the places where formulas change or fail. */
export function argumentsFor(
  random: Random,
  dtype: DType,
  count: number,
  hasSubnormals: boolean,
): HostArray<number>[] {
  const top = -Math.log2(leastNormalOf(dtype));
  const digits = -Math.log2(epsilonOf(dtype));
  const sign = (): number => random.pick([-1, 1]);
  const between = (low: number, high: number): number => sign() * 2 ** random.uniform(low, high);
  const regions = [
    () => between(hasSubnormals ? -top - digits : -top, top + 2),
    () => between(-digits - 4, digits + 4),
    () => between(-4, Math.log2(top) + 0.5),
    () => random.uniform(-1, 1),
    () => random.uniform(-13, 13),
    () => sign() * (1 + between(-digits, -1)),
    () => random.integer(-6, 4) + between(-digits, -1),
    () => (Math.round(between(0, 24)) * Math.PI) / 2,
    () => sign() * (top + random.uniform(0, 4)) * random.pick([1, Math.LN2]),
    () => random.integer(-2 * top, 2 * top) / 8,
    () => DIGAMMA_ROOT + between(-digits, -1),
    () => Math.sqrt(random.uniform(0, top + digits) * Math.LN2),
  ];
  const edges = edgesOf(dtype).map(Number);
  return [edges.flatMap((a) => edges.map(() => a)), edges.flatMap(() => edges)].map((first) => {
    const drawn = [...HARDEST_ANGLES, ...range(count).map(() => random.pick(regions)())];
    return HostArray.vector(dtype, [...first, ...drawn.map((x) => roundTo(x, dtype))]);
  });
}
