// What a fused kernel computes, as plain data. Its program is keyed by that, and not by closures.
import type { DType } from "../dtype/dtypes.js";
import { toDType } from "../ir/coerce.js";
import { contracting } from "../ir/control.js";
import { renamed } from "../ir/machine.js";
import { Value, type ValueLike } from "../ir/value.js";
import { settledFor } from "../kernels/probe.js";
import type { FoldRule, MapRule } from "./computation.js";

/** One of the kernel's loads by its number, or an output of a term. */
export type Reference = number | readonly [term: number, output: number];

/** Terms refer only to those before them. */
export interface Term {
  readonly rule: MapRule | FoldRule;
  readonly inputs: readonly Reference[];
  readonly extras: readonly Reference[];
  readonly dtypes: readonly DType[];
  readonly isPlainSum: boolean;
}

export interface Formula {
  readonly terms: readonly Term[];
  /** What it stores. */
  readonly results: readonly Reference[];
}

/** The numbers of the terms that are folds, with their rules. */
export const foldsIn = ({ terms }: Formula): { readonly term: number; readonly rule: FoldRule }[] =>
  terms.flatMap(({ rule }, term) => ("fold" in rule ? [{ term, rule }] : []));

/** The loads that some values need, and the terms for which `through` gives nothing to go on to. */
export function frontierOf(
  { terms }: Formula,
  wanted: readonly Reference[],
  through: (term: Term, number: number) => readonly Reference[] | undefined,
): Reference[] {
  const seen = new Set<number>();
  const frontier = new Set<Reference>();
  const visit = (reference: Reference): void => {
    if (typeof reference === "number") return void frontier.add(reference);
    const [term] = reference;
    if (seen.has(term)) return;
    seen.add(term);
    const inner = through(terms[term], term);
    if (inner) inner.forEach(visit);
    else frontier.add(reference);
  };
  wanted.forEach(visit);
  return [...frontier];
}

/** What a store and a load would make of a value: rounded, and with nothing known of where it came from. */
const asLoaded = (value: ValueLike, dtype: DType): Value =>
  new Value(dtype, toDType(value, dtype).parts);

/** Under another name, so that a product is not fused into the next sum. */
const unfused = (x: Value): Value => (x.untyped || x.isIndex ? x : renamed(x));

/** A formula's values at one element, each traced once. */
export class Values {
  readonly #outputs = new Map<number, Value[]>();

  constructor(
    private readonly formula: Formula,
    private readonly load: (index: number) => Value,
    private readonly options: {
      /** For each term, its tables. */
      readonly tables?: readonly unknown[];
      /** Gives the values that are the same for the whole row, and undefined for others. */
      readonly ofRow?: (reference: Reference) => Value | undefined;
    } = {},
  ) {}

  get(reference: Reference): Value {
    const shared = this.options.ofRow?.(reference);
    if (shared) return shared;
    if (typeof reference === "number") return this.load(reference);
    const [term, output] = reference;
    return (this.#outputs.get(term) ?? this.#compute(term))[output];
  }

  /** What a fold makes of this element. */
  mapped(term: number): Value[] {
    const { map } = (this.formula.terms[term].rule as FoldRule).fold;
    return map(settledFor(map, this.#inputsOf(term)));
  }

  /** Gives a fold its results. */
  finish(term: number, accumulator: Value[], count: Value): void {
    const { rule, extras } = this.formula.terms[term];
    const totals = { count, extras: extras.map((extra) => this.get(extra)) };
    this.#keep(term, (rule as FoldRule).fold.finish(accumulator, totals));
  }

  #inputsOf(term: number): Value[] {
    const { inputs, isPlainSum } = this.formula.terms[term];
    return inputs.map((input) =>
      isPlainSum || typeof input === "number" ? this.get(input) : unfused(this.get(input)),
    );
  }

  #compute(term: number): Value[] {
    const { compute } = this.formula.terms[term].rule as MapRule;
    const values = settledFor(compute, this.#inputsOf(term));
    return this.#keep(
      term,
      contracting(() => compute(values, this.options.tables?.[term]), false),
    );
  }

  #keep(term: number, results: readonly ValueLike[]): Value[] {
    const outputs = this.formula.terms[term].dtypes.map((dtype, i) => asLoaded(results[i], dtype));
    this.#outputs.set(term, outputs);
    return outputs;
  }
}
