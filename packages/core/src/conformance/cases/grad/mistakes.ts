// What cannot be differentiated says so.
import * as g from "../../../index.js";
import {
  ArgumentError,
  customVjp,
  DTypeError,
  grad,
  ShapeError,
  UnsupportedError,
} from "../../../index.js";
import type { Case } from "../../case.js";
import { cubed } from "./calls.js";
import type { Floats } from "./samples.js";

const total = (x: g.GpuArray): g.GpuArray => x.sum();

const softMaximum = g.reduction({
  name: "softMaximum",
  identity: -Infinity,
  combine: (a, b) => g.logaddexp(a, b),
});

export const mistakeCases: Case[] = [
  {
    name: "grad: arguments and results that have no gradient are refused",
    run(t) {
      const x = t.device.ones(2);
      const loosely = (fn: unknown, options?: object): ((...args: unknown[]) => unknown) =>
        g.valueAndGrad(fn as typeof total, options) as (...args: unknown[]) => unknown;
      t.throws(ShapeError, /scalar, not shape \[2\].*vjp/, () => grad((a: Floats) => a)(x));
      t.throws(DTypeError, /real float, not int32/, () => grad(g.argmax)(x));
      t.throws(ArgumentError, /0-d array.*hasAux/, () => loosely((a: Floats) => [a.sum(), a])(x));
      t.throws(ArgumentError, /\[value, aux\]/, () => loosely(total, { hasAux: true })(x));
      t.throws(DTypeError, /argument 0 is int32/, () =>
        grad(total)(t.device.empty(2, { dtype: "int32" })),
      );
      t.throws(DTypeError, /argument 0\.z\[0\] is complex64/, () =>
        loosely(total)({ x, z: [t.device.empty(2, { dtype: "complex64" })] }),
      );
      t.throws(ArgumentError, /argument 0\.rate is the number 2.*device\.array/, () =>
        loosely(total)({ x, rate: 2 }),
      );
      t.throws(ArgumentError, /no argument 1/, () => loosely(total, { argnums: 1 })(x));
      t.throws(ArgumentError, /argnums/, () => loosely(total, { argnums: [0, 0] }));
      t.throws(ArgumentError, /synchronous/, () => loosely(() => Promise.resolve(x))(x));
      t.throws(ShapeError, /cotangent must .* \[2\].*not \[\]/, () =>
        g.vjp((a: Floats) => a, [x], x.slice(0)),
      );
    },
  },
  {
    name: "grad: a gradient is never silently lost",
    async run(t) {
      const x = t.device.array([1, 2]);
      const refuses = (
        kind: typeof ArgumentError,
        pattern: RegExp,
        fn: (a: Floats) => g.GpuArray,
      ): void => t.throws(kind, pattern, () => grad((a: Floats) => fn(a).sum())(x));
      refuses(UnsupportedError, /^grad: cube has no gradient rule.*customVjp/, cubed);
      refuses(
        UnsupportedError,
        /wrapper's step "cube"/,
        g.jit(function wrapper(a: Floats) {
          return cubed(a);
        }),
      );
      refuses(UnsupportedError, /softMaximum has no gradient rule/, (a) => softMaximum(a));
      refuses(UnsupportedError, /bitcast.*bits.*customVjp/, (a) =>
        g.bitcast(g.bitcast(a, "int32").add(0), "float32"),
      );
      refuses(UnsupportedError, /bits/, (b) =>
        g.elementwise((a) => g.bitcast(g.bitcast(a, "int32").add(1), "float32"))(b),
      );
      refuses(UnsupportedError, /nextafter/, (a) => g.nextafter(a, 9));
      refuses(UnsupportedError, /abs takes complex/, (a) => g.complex(a, a).abs());
      refuses(UnsupportedError, /complex/, (b) => g.elementwise((a) => g.complex(a, a).abs())(b));
      refuses(UnsupportedError, /tbmv.*band/, (a) =>
        g.blas.tbmv(a.slice(null), a, { uplo: "lower" }),
      );
      refuses(UnsupportedError, /rotg/, (a) => g.blas.rotg(a, a).r);

      const overwriting = (target?: Floats) => (a: Floats) => {
        const squares = a.mul(a);
        (target ?? a).slice("1:").assign(0);
        return squares;
      };
      refuses(
        ArgumentError,
        /assign writes to an array that is being differentiated/,
        overwriting(),
      );
      refuses(ArgumentError, /being differentiated/, overwriting(x));

      refuses(UnsupportedError, /captures/, (a) =>
        customVjp(
          (b: Floats) => b.mul(a),
          (own) => [own],
        )(a.add(1)),
      );
      const scaling = (by: Floats): ((b: Floats) => Floats) =>
        customVjp(
          (b: Floats) => b.mul(by),
          (own) => [own.mul(by)],
        );
      refuses(UnsupportedError, /captures/, (a) => scaling(a.slice(0))(a));
      refuses(UnsupportedError, /captures an array that is written to/, (a) => {
        const mask = g.onesLike(a);
        const masked = scaling(mask)(a);
        mask.assign(0);
        return masked;
      });
      refuses(ArgumentError, /written to later.*copy/, (a) => {
        const own = a.copy();
        customVjp(
          (b: Floats) => b,
          (cotangent) => [cotangent],
        )(own).assign(0);
        return own;
      });
      refuses(UnsupportedError, /does not return/, (a) => {
        const out = g.emptyLike(a);
        customVjp(
          (b: Floats, to: Floats) => cubed(b, to).sum(),
          () => [null, null],
        )(a, out);
        return out;
      });
      refuses(
        ArgumentError,
        /backward's result\[0\].*not undefined/,
        customVjp(
          (a: Floats) => a,
          () => [],
        ),
      );
      refuses(
        ShapeError,
        /backward's result\[0\].*\[2\].*not \[\]/,
        customVjp(
          (a: Floats) => a,
          (own) => [own.sum()],
        ),
      );
      await t.holds(x, [1, 2], "the argument");
    },
  },
];
