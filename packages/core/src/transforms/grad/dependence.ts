// Going forwards: which parts of memory hold something that is computed from a parameter.
import type { DeviceArray } from "../../device/array.js";
import { mappingOf } from "../../graph/mapping.js";
import { mayOverlap } from "../../layout/overlap.js";
import type { Layout } from "../../layout/strides.js";
import { parametersOf } from "../alias.js";
import { Regions } from "./regions.js";

/** What cotangents belong to: one of this `grad`'s parameters, by its number, or else an allocation. */
export type Variable = object | number;

/** It may take too much for dependent, which costs only work that is then dropped, but never too little. */
export class Dependence {
  readonly #numbers: ReadonlySet<number | undefined>;
  readonly #regions = new Regions<Variable, Layout>();

  constructor(private readonly parameters: readonly DeviceArray[]) {
    this.#numbers = new Set(parameters.map((x) => parametersOf(x).at(-1)));
    for (const x of parameters) this.add(x);
  }

  variableOf(x: DeviceArray): Variable {
    return parametersOf(x).find((number) => this.#numbers.has(number)) ?? x.allocation;
  }

  has(x: DeviceArray): boolean {
    return this.#regions.meets(this.variableOf(x), x);
  }

  add(x: DeviceArray): void {
    this.#regions.add(this.variableOf(x), x, x);
  }

  /** Forgets what a write to `x` replaces whole. */
  erase(x: DeviceArray): void {
    this.#regions.remove(this.variableOf(x), x, (layout) => mappingOf(layout, x));
  }

  touchesParameter(x: DeviceArray): boolean {
    return this.parameters.some((own) => own.allocation === x.allocation && mayOverlap(own, x));
  }
}
