// Reverse mode inside a kernel. Values are lowered as they are traced, so it listens one level up,
// where a step is still `exp` or `max`, and not yet the bits and polynomials that compute it.
import { isComplex, isFloat } from "../../../dtype/dtypes.js";
import { workingOf } from "../../../dtype/promotion.js";
import { UnsupportedError } from "../../../errors.js";
import { toValue } from "../../../ir/coerce.js";
import { unwatched } from "../../../ir/conditions.js";
import { renamed } from "../../../ir/machine.js";
import type { Expression, Extension, Statement } from "../../../ir/nodes.js";
import { trace, withTrace } from "../../../ir/trace.js";
import { primitive, type Lowering, type Value, type ValueLike } from "../../../ir/value.js";
import { localsRead, localsWritten } from "../../../ir/walk.js";
import { derivativeOf } from "./derivatives.js";

interface Step {
  readonly name: string;
  readonly operands: readonly Value[];
  readonly result: Value;
}

/** What is computed from one value. Steps are known by their machine values, which outlast any relabelling. */
class Derivation {
  readonly steps = new Map<Expression, Step>();
  readonly #dependent: Set<Expression>;
  #seen: number;

  constructor(
    x: Value,
    private readonly journal: readonly Statement<Extension>[],
  ) {
    this.#seen = journal.length;
    this.#dependent = new Set(x.parts);
  }

  /** The journal also shows what reached a value through no step, such as its bits. */
  isDependent(x: Value): boolean {
    for (const statement of this.journal.slice(this.#seen)) {
      if (localsRead(statement).some((local) => this.#dependent.has(local)))
        for (const local of localsWritten(statement)) this.#dependent.add(local);
    }
    this.#seen = this.journal.length;
    return !x.untyped && x.parts.some((part) => this.#dependent.has(part));
  }

  listeningTo(outer: Lowering): Lowering {
    const quietly = <T>(step: () => T): T => withTrace({ ...trace(), lowering: outer }, step);
    const noting = <V extends Value>(name: string, given: ValueLike[], step: () => V): V => {
      const [result, operands] = [quietly(step), given.map(toValue)];
      if (!isFloat(result.dtype) || result.untyped || !operands.some((x) => this.isDependent(x)))
        return result;
      const [part] = result.parts;
      const isOld =
        this.steps.has(part) || operands.some((x) => !x.untyped && x.parts.includes(part));
      if (!isOld && part.kind === "local") {
        this.steps.set(part, { name, operands, result });
        this.#dependent.add(part);
      }
      return result;
    };
    return {
      unary: (method, x) => noting(method, [x], () => outer.unary(method, x)),
      binary: (method, a, b) => noting(method, [a, b], () => outer.binary(method, a, b)),
      compare: (method, a, b) => quietly(() => outer.compare(method, a, b)),
      select: (test, a, b) => noting("select", [test, a, b], () => outer.select(test, a, b)),
      convert: (x, dtype) => noting("same", [x], () => outer.convert(x, dtype)),
      primitive: (name, formula, operands) =>
        noting(name, operands, () => outer.primitive(name, formula, operands)),
    };
  }
}

function refuse(what: string): never {
  throw new UnsupportedError(
    `${trace().emitter.operation}: there is no gradient rule for ${what}. Give the function a rule ` +
      `with customVjp, or use stopGradient.`,
  );
}

function sweep(
  derivation: Derivation,
  x: Value,
  seeds: readonly (readonly [Value, Value])[],
): Value | undefined {
  const sums = new Map<Expression, Value>();
  const send = (to: Value, cotangent: Value | undefined): void => {
    if (!cotangent || !derivation.isDependent(to)) return;
    if (isComplex(to.dtype)) refuse("complex numbers");
    if (!isFloat(to.dtype)) return;
    const [part] = to.parts;
    if (part !== x.parts[0] && !derivation.steps.has(part))
      refuse("a float that is made from bits or complex parts");
    const own = cotangent.astype(workingOf(to.dtype));
    sums.set(part, sums.get(part)?.add(own) ?? own);
  };
  for (const [result, cotangent] of seeds) send(result, cotangent);
  for (const [part, { name, operands, result }] of [...derivation.steps].reverse()) {
    const g = sums.get(part);
    if (!g) continue;
    const derivative = derivativeOf(name) ?? refuse(name);
    const [y, ...values] = [result, ...operands].map((own, i) =>
      name === "select" && i === 1 ? own : own.astype(result.dtype).astype(g.dtype),
    );
    derivative(g, y, ...values).forEach((cotangent, i) => send(operands[i], cotangent));
  }
  return sums.get(x.parts[0]);
}

/** The cotangent of `x`, in its working dtype, given those of some of `fn`'s results. Undefined stands for 0. */
export function cotangentOf(
  given: Value,
  fn: (x: Value) => readonly ValueLike[],
  cotangents: readonly (Value | undefined)[],
): Value | undefined {
  // Under its own name, nothing that was computed from it before can pass for a step.
  const x = primitive("same", renamed)(given);
  const { emitter, lowering } = trace();
  const outer = emitter.journal;
  const derivation = new Derivation(x, (emitter.journal ??= []));
  const seeds = withTrace({ ...trace(), lowering: derivation.listeningTo(lowering) }, () =>
    fn(x).flatMap((result, i) => {
      const g = cotangents[i];
      return g ? [[toValue(result).astype(workingOf(g.dtype)), g] as const] : [];
    }),
  );
  emitter.journal = outer;
  return unwatched(() => sweep(derivation, x, seeds));
}
