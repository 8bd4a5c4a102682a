// Numbers held as the unevaluated sum of two floats, good for nearly twice their digits.
import type { DType } from "../../dtype/dtypes.js";
import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";
import { opaque, topWord } from "./bits.js";

/** Two halves of the digits, so that products of halves are exact with or without FMA. */
function halves(x: Value): [Value, Value] {
  const high =
    x.dtype === "float64"
      ? raw("fromWords", x.dtype, raw("lowWord", "uint32", x).and(0xf8000000), topWord(x))
      : raw("bitcast", x.dtype, topWord(x).and(0xfffff000));
  return [high, opaque(x.sub(high))];
}

export class Extended {
  constructor(
    readonly high: Value,
    readonly low: Value = constant(0, high.dtype),
  ) {}

  /** `value + excess`, where `excess` is what a JavaScript number cannot hold. */
  static constant(value: number, dtype: DType = "float32", excess = 0): Extended {
    const high = dtype === "float64" ? value : Math.fround(value);
    return new Extended(constant(high, dtype), constant(value - high + excess, dtype));
  }

  /** a + b, exactly. */
  static sum(a: Value, b: Value): Extended {
    const high = opaque(a.add(b));
    const bShare = opaque(high.sub(a));
    const aShare = opaque(high.sub(bShare));
    return new Extended(high, opaque(opaque(a.sub(aShare)).add(opaque(b.sub(bShare)))));
  }

  /** a · b, exactly unless it overflows or underflows. */
  static product(a: Value, b: Value): Extended {
    const high = opaque(a.mul(b));
    const [[a1, a2], [b1, b2]] = [halves(a), halves(b)];
    const terms = [a1.mul(b1), a1.mul(b2), a2.mul(b1), a2.mul(b2)];
    const low = terms.reduce((error, term) => opaque(error.add(term)), high.neg());
    return new Extended(high, low);
  }

  neg(): Extended {
    return new Extended(this.high.neg(), this.low.neg());
  }

  add(other: Extended): Extended {
    const { high, low } = Extended.sum(this.high, other.high);
    return Extended.sum(high, opaque(low.add(this.low).add(other.low)));
  }

  mul(other: Extended): Extended {
    const { high, low } = Extended.product(this.high, other.high);
    const cross = this.high.mul(other.low).add(this.low.mul(other.high));
    return Extended.sum(high, opaque(low.add(cross)));
  }

  div(other: Extended): Extended {
    const first = opaque(this.high.div(other.high));
    const left = this.add(other.mul(new Extended(first.neg())));
    return Extended.sum(first, opaque(left.high.div(other.high)));
  }
}
