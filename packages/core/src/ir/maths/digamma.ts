// ψ, the derivative of ln Γ. Its terms cancel, so they are summed in extended precision.
import { range } from "../../layout/shape.js";
import { repeat, variable, when } from "../control.js";
import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";
import { byPrecision, isNan, opaque, polynomial, signBit } from "./bits.js";
import { Extended } from "./extended.js";
import { mathFunction } from "./function.js";
import { BERNOULLI, isPole, logOf, STIRLING_FROM, zeta } from "./gamma.js";
import { log } from "./logarithm.js";

/** The positive root, and what a JavaScript number cannot hold of it. */
const ROOT = 1.4616321449683622;
const ROOT_EXCESS = 9.549995429965697e-17;

const inverse = (x: Extended): Extended => Extended.constant(1, x.high.dtype).div(x);

/** ψ(1 + a) for a ≥ 0. Small arguments climb to Stirling's range by ψ(z + 1) = ψ(z) + 1 / z. */
function ofOneMore(a: Value): Extended {
  const [step, high, low] = [1, 0, 0].map((first) => variable(constant(first, a.dtype)));
  const z = (): Extended => Extended.sum(a, step.get());
  const climbed = (): Extended => new Extended(high.get(), low.get());
  repeat((exit) => {
    const from = z();
    when(from.high.lt(STIRLING_FROM).not(), exit);
    const next = climbed().add(inverse(from));
    high.set(next.high);
    low.set(next.low);
    step.set(step.get().add(1));
  });
  const r = constant(1, a.dtype).div(z().high);
  const terms = BERNOULLI.slice(0, byPrecision(a, 3, 8)).map((b, k) => b / (2 * k + 2));
  const series = r.mul(r.mul(polynomial(r.mul(r), terms)).add(0.5));
  return logOf(z()).add(
    climbed()
      .add(new Extended(opaque(series)))
      .neg(),
  );
}

/** 1 / r - π cot πr, for |r| ≤ ½: the poles at ±1, and a series for all those beyond. */
function otherPoles(r: Value): Value {
  const square = r.mul(r);
  const beyond = range(byPrecision(r, 7, 14)).map((k) => zeta(2 * k + 2, 2));
  const nearest = constant(1, r.dtype).div(square.neg().add(1));
  return r.mul(2).mul(nearest.add(polynomial(square, beyond)));
}

/** From ψ(a) = ψ(1 + a) - 1 / a and ψ(-a) = ψ(1 + a) + π cot πa. */
function general(x: Value): Value {
  const r = signBit(x).select(opaque(x.sub(raw("rint", x.dtype, x))), x);
  const reflected = new Extended(signBit(x).select(opaque(otherPoles(r)), 0));
  return ofOneMore(x.abs())
    .add(inverse(new Extended(r)).neg())
    .add(reflected).high;
}

export const digamma = /* @__PURE__ */ mathFunction("digamma", {
  real(x) {
    // Near the root, a small absolute error is not enough.
    const { high, low } = Extended.constant(ROOT, x.dtype, ROOT_EXCESS);
    const t = opaque(opaque(x.sub(high)).sub(low));
    const terms = range(byPrecision(x, 10, 22)).map((k) => (-1) ** k * zeta(k + 2, ROOT));
    const inside = t
      .abs()
      .lt(0.25)
      .select(t.mul(polynomial(t, terms)), general(x));
    // At both ends one term is left, and extended products would leave the range.
    const isTiny = x.abs().lt(2 ** -60);
    const result = x.gt(2 ** 60).select(log(x), isNan(x).or(isPole(x)).select(NaN, inside));
    return isTiny.select(constant(-1, x.dtype).div(x), result);
  },
});
