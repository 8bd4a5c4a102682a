// Going forwards: which parts of memory hold something that is computed from a parameter.
import type { DeviceArray } from "../../device/array.js";
import { mappingOf } from "../../graph/mapping.js";
import { extent, mayOverlap } from "../../layout/overlap.js";
import type { Layout } from "../../layout/strides.js";
import { parametersOf } from "../alias.js";

/** What cotangents belong to: one of this `grad`'s parameters, by its number, or else an allocation. */
export type Variable = object | number;

interface Region {
  readonly layout: Layout;
  readonly first: number;
  readonly last: number;
}

function regionOf(layout: Layout): Region {
  const [first, last] = extent(layout);
  return { layout, first, last };
}

const meet = (a: Region, b: Region): boolean => a.first <= b.last && b.first <= a.last;

/** It may take too much for dependent, which costs only work that is then dropped, but never too little. */
export class Dependence {
  readonly #numbers: ReadonlySet<number | undefined>;
  readonly #regions = new Map<Variable, Region[]>();

  constructor(private readonly parameters: readonly DeviceArray[]) {
    this.#numbers = new Set(parameters.map((x) => parametersOf(x).at(-1)));
    for (const x of parameters) this.add(x);
  }

  variableOf(x: DeviceArray): Variable {
    return parametersOf(x).find((number) => this.#numbers.has(number)) ?? x.allocation;
  }

  has(x: DeviceArray): boolean {
    const [regions, own] = [this.#regions.get(this.variableOf(x)), regionOf(x)];
    return x.size > 0 && regions !== undefined && regions.some((region) => meet(region, own));
  }

  add(x: DeviceArray): void {
    const variable = this.variableOf(x);
    if (x.size > 0 && !this.#regions.get(variable)?.push(regionOf(x)))
      this.#regions.set(variable, [regionOf(x)]);
  }

  /** Forgets what a write to `x` replaces whole. */
  erase(x: DeviceArray): void {
    const [variable, own] = [this.variableOf(x), regionOf(x)];
    const isLeft = (region: Region): boolean => !meet(region, own) || !mappingOf(region.layout, x);
    const left = this.#regions.get(variable)?.filter(isLeft);
    if (left && x.size > 0) this.#regions.set(variable, left);
  }

  touchesParameter(x: DeviceArray): boolean {
    return this.parameters.some((own) => own.allocation === x.allocation && mayOverlap(own, x));
  }
}
