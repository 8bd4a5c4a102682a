// Reverse mode: runs a function on a tape, and then each step's rule, from the last to the first.
import type { GpuArray } from "../../api/array.js";
import type { DeviceArray } from "../../device/array.js";
import { isComplex, isFloat } from "../../dtype/dtypes.js";
import { ArgumentError, UnsupportedError } from "../../errors.js";
import { mayOverlapItself } from "../../layout/overlap.js";
import { mapLeaves } from "../../runtime/signature.js";
import type { Home, Tracing } from "../tracing.js";
import { Cotangents } from "./cotangents.js";
import { Dependence } from "./dependence.js";
import { rulesFor } from "./rules/index.js";
import type { Pullback, Rule } from "./step.js";
import { Tape, type Entry, type Saved } from "./tape.js";

/** Some of a function's results, each with its cotangent. */
export type Seeds = readonly (readonly [result: GpuArray, cotangent: GpuArray | undefined])[];

/** An entry, with what the forward walk found. */
interface Analysed {
  readonly entry: Entry;
  readonly dependents: readonly Saved[];
  readonly readsUnseen: boolean;
  /** For each output, whether it replaced something dependent. */
  readonly replaces: readonly boolean[];
}

const ESCAPED =
  "was an argument of a function under grad, and ended with it. Return it as aux, and use that.";

const nameOf = ({ operation, caller }: Entry): string =>
  caller === undefined || [operation, "jit"].includes(caller)
    ? operation
    : `${caller}'s step "${operation}"`;

class Sweep {
  readonly #dependence: Dependence;
  readonly #cotangents = new Cotangents();

  constructor(
    private readonly tracing: Tracing,
    private readonly name: string,
    private readonly parameters: readonly DeviceArray[],
  ) {
    this.#dependence = new Dependence(parameters);
  }

  run(entries: readonly Entry[], seeds: Seeds): (GpuArray | undefined)[] {
    const analysed = entries.map((entry) => this.#analyse(entry));
    for (const [result, cotangent] of seeds) {
      const own = this.tracing.admit(this.name, result as DeviceArray);
      if (cotangent && this.#dependence.has(own)) this.#send(own, cotangent);
    }
    for (const step of analysed.reverse()) this.#reverse(step);
    return this.parameters.map((x) => this.#take(x, false));
  }

  #analyse(entry: Entry): Analysed {
    const dependence = this.#dependence;
    const { before, after, derivative, unseen } = entry;
    const dependents =
      derivative === "constant" ? [] : before.filter(({ array }) => dependence.has(array));
    const readsUnseen = unseen?.reads.some((x) => dependence.has(x)) ?? false;
    if (unseen?.shared.some(({ isOverwritten }) => isOverwritten)) {
      throw new ArgumentError(
        `${this.name}: ${nameOf(entry)} returns memory that it did not fill, which is written to later. ` +
          `Under grad the two would part, so return a copy().`,
      );
    }
    const replaces = after.map(({ array }) => dependence.has(array));
    for (const { array } of after) dependence.erase(array);
    for (const x of [...after.map(({ array }) => array), ...(unseen?.writes ?? [])]) {
      if (dependence.touchesParameter(x)) {
        throw new ArgumentError(
          `${this.name}: ${nameOf(entry)} writes to an array that is being differentiated. ` +
            `Write to a copy() of it, or update it once the gradient is known.`,
        );
      }
      if (dependents.length > 0 || readsUnseen) dependence.add(x);
    }
    return { entry, dependents, readsUnseen, replaces };
  }

  #reverse({ entry, dependents, readsUnseen, replaces }: Analysed): void {
    const { after, derivative, unseen } = entry;
    const isDependent = dependents.length > 0 || readsUnseen;
    const cotangents = after.map(({ array }, i) =>
      isDependent || replaces[i] ? this.#take(array, replaces[i]) : undefined,
    );
    const refuse = (fault: string, wayOut: string): never => {
      throw new UnsupportedError(`${this.name}: ${nameOf(entry)} ${fault}. ${wayOut}.`);
    };
    if (unseen?.writes.some((x) => this.#cotangents.reach(this.#dependence.variableOf(x), x)))
      refuse(
        "fills an array that it does not return, so its customVjp rule cannot know of it",
        "Return it",
      );
    if (!isDependent || cotangents.every((cotangent) => !cotangent)) return;
    if (readsUnseen) {
      refuse(
        "captures an array that is being differentiated, so its customVjp rule cannot know of it",
        "Pass it as an argument, or through stopGradient",
      );
    }
    if (unseen?.captured.some(({ isOverwritten }) => isOverwritten)) {
      refuse(
        "captures an array that is written to before its customVjp rule runs",
        "Pass it as an argument",
      );
    }
    const ownRule = "Give the function that calls it a rule with customVjp, or use stopGradient";
    if (dependents.some(({ array }) => isComplex(array.dtype)))
      refuse("takes complex numbers here, which have no gradient rules", ownRule);
    if (typeof derivative !== "function") refuse("has no gradient rule", ownRule);
    this.#apply(entry, dependents, cotangents);
  }

  #apply(entry: Entry, dependents: readonly Saved[], cotangents: Pullback["cotangents"]): void {
    const { tracing, name } = this;
    const values = new Map<unknown, DeviceArray>(
      entry.before.map(({ array, value }) => [array, tracing.alias(value)]),
    );
    const origins = new Map(dependents.map(({ array }) => [values.get(array) as GpuArray, array]));
    const args = mapLeaves(entry.args, (leaf) => values.get(leaf) ?? leaf) as unknown[];
    const back: Pullback = {
      operation: entry.operation,
      results: entry.after.map(({ value }) => tracing.alias(value)),
      cotangents,
      g: cotangents[0] as GpuArray,
      dependents: [...origins.keys()],
      give: (x, compute) => {
        const origin = origins.get(x as GpuArray);
        const cotangent = origin && isFloat(origin.dtype) && compute();
        if (cotangent) this.#send(origin, cotangent);
      },
      through(formula) {
        const primals = back.dependents.filter(({ dtype }) => isFloat(dtype)) as DeviceArray[];
        const gradients = pullBack(tracing, name, primals, (parameters) => {
          const own = mapLeaves(
            args,
            (leaf) => parameters[primals.indexOf(leaf as DeviceArray)] ?? leaf,
          );
          const results = formula(...(own as never));
          return [results].flat().map((result, i) => [result, cotangents[i]]);
        });
        primals.forEach((x, i) => back.give(x, () => gradients[i]));
      },
    };
    (entry.derivative as Rule<unknown[]>)(back, ...args);
  }

  #send(x: DeviceArray, cotangent: GpuArray): void {
    if (cotangent.size > 0) this.#cotangents.add(this.#dependence.variableOf(x), x, cotangent);
  }

  #take(x: DeviceArray, clears: boolean): GpuArray | undefined {
    return this.#cotangents.take(this.#dependence.variableOf(x), x, clears);
  }
}

/** The gradient in each primal, unless nothing reaches it, of the results that `forward` seeds. */
export function pullBack(
  tracing: Tracing,
  name: string,
  primals: readonly DeviceArray[],
  forward: (parameters: readonly DeviceArray[]) => Seeds,
): (GpuArray | undefined)[] {
  const outer = tracing.tape;
  const home = tracing.home as Home;
  const tape = (tracing.tape ??= new Tape(tracing, home, rulesFor(home.planner)));
  const { saves } = tape;
  let parameters: DeviceArray[] = [];
  try {
    tape.saves = true;
    // Elements that share a place would share a gradient too.
    parameters = primals.map((x) =>
      tape.parameterFor(mayOverlapItself(x) ? (x.copy() as DeviceArray) : x),
    );
    const start = tape.entries.length;
    const seeds = forward(parameters);
    const entries = tape.entries.slice(start);
    // Nothing differentiates the outermost backward pass.
    tape.saves = outer !== undefined && saves;
    return new Sweep(tracing, name, parameters).run(entries, seeds);
  } finally {
    [tracing.tape, tape.saves] = [outer, saves];
    for (const { lease } of parameters) Object.assign(lease, { isFreed: true, ending: ESCAPED });
  }
}
