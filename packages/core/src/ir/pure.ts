// Large formulas as functions of the IR, so that each is traced once for a device, and printed once
// in a kernel however many lanes use it.
import type { DType } from "../dtype/dtypes.js";
import { unwatched } from "./conditions.js";
import { Emitter } from "./emitter.js";
import { partTypes } from "./machine.js";
import type { Block, Call, Expression, PureFunction, Target } from "./nodes.js";
import { tidy } from "./tidy.js";
import { trace, withTrace } from "./trace.js";
import { Value } from "./value.js";
import { flatten, localsRead } from "./walk.js";

/** A formula with fewer statements of its own, before tidying, is as well written in place. */
const LEAST_STATEMENTS = 64;

type Results = Value | readonly Value[];

interface Outlined {
  readonly callee: PureFunction;
  /** Whether its last parameter is the emitter's `zero`. */
  readonly takesZero: boolean;
  /** What the formula gave, for the dtypes. */
  readonly sample: Results;
}

/** Traces a formula on its own. It gives nothing for one that is too small to be worth a call. */
function outline(
  name: string,
  dtypes: readonly DType[],
  formula: (operands: Value[]) => Results,
): Outlined | undefined {
  const { emitter: caller, lowering } = trace();
  const emitter = new Emitter(caller.operation, caller.target);
  emitter.contracts = caller.contracts;
  const locals = dtypes.map((dtype) => partTypes(dtype).map((type) => emitter.local("x", type)));
  const zero = emitter.local("zero", "uint32");
  emitter.zero = () => zero;

  let sample: Results = [];
  const fill = (): void => {
    sample = formula(dtypes.map((dtype, i) => new Value(dtype, locals[i])));
  };
  const traced = withTrace({ emitter, lowering, memo: new Map() }, () =>
    emitter.block(fill, ...locals.flat(), zero),
  );
  if (flatten(traced).length < LEAST_STATEMENTS) return undefined;

  const results = [sample].flat().flatMap((value: Value) => value.parts);
  const body = tidy(
    traced,
    results.filter((result) => result.kind === "local"),
  );
  const takesZero = flatten(body).flatMap(localsRead).includes(zero);
  const parameters = [...locals.flat(), ...(takesZero ? [zero] : [])];
  // Only the library's own kernels have fragments, and never in a function.
  return { callee: { name, parameters, body: body as Block<Call>, results }, takesZero, sample };
}

function call({ callee, takesZero, sample }: Outlined, parts: readonly Expression[]): Results {
  const { emitter } = trace();
  const results = [...emitter.call(callee, takesZero ? [...parts, emitter.zero()] : parts)];
  const next = (like: Value): Value => new Value(like.dtype, results.splice(0, like.parts.length));
  return sample instanceof Value ? next(sample) : sample.map(next);
}

/**
 * `formula`, as a call where the target has them and it is large. It must take and give typed
 * values, and depend on nothing but its operands and their dtypes. No two formulas may have the same
 * `name` for the same dtypes.
 */
export function pure<Operands extends Value[], R extends Results>(
  name: string,
  formula: (...operands: Operands) => R,
): (...operands: Operands) => R {
  const variants = new WeakMap<Target, Map<string, Outlined | undefined>>();
  const apply = (operands: Value[]): R => unwatched(() => formula(...(operands as Operands)));

  return (...operands) => {
    const { target, contracts } = trace().emitter;
    const parts = operands.flatMap((operand) => operand.parts);
    // In place, a formula of constants folds.
    if (!target.calls || parts.every(({ kind }) => kind === "constant")) return apply(operands);

    const dtypes = operands.map(({ dtype }) => dtype);
    const variant = [name, ...dtypes, ...(contracts ? ["contracted"] : [])].join("_");
    const known = variants.get(target) ?? new Map<string, Outlined | undefined>();
    variants.set(target, known);
    if (!known.has(variant)) known.set(variant, outline(variant, dtypes, apply));
    const outlined = known.get(variant);
    return outlined ? (call(outlined, parts) as R) : apply(operands);
  };
}
