import { complex, imag, real, type DType, type KernelBuilder } from "@gpuarray/core";
import type { Value, ValueLike } from "@gpuarray/core";
import { isComplex, spectralOf } from "../dtypes.js";
import { rootOfUnity } from "../integers.js";

/** Compilers fold this into the next instruction. On WebGPU `neg` flips a bit, which they cannot. */
const negated = (x: Value): Value => x.mul(-1);

/** A complex number in a kernel, with its parts apart, so that products fuse and quarter turns are free. */
export class Complex {
  constructor(
    private readonly k: KernelBuilder,
    readonly re: Value,
    readonly im: Value,
  ) {}

  static of(k: KernelBuilder, value: Value): Complex {
    const z = value.astype(spectralOf(value.dtype));
    return new Complex(k, real(z), imag(z));
  }

  /** A real dtype gets the real part. */
  as(dtype: DType): Value {
    return isComplex(dtype) ? complex(this.re, this.im) : this.re;
  }

  with(re: Value, im: Value): Complex {
    return new Complex(this.k, re, im);
  }

  add({ re, im }: Complex): Complex {
    return this.with(this.re.add(re), this.im.add(im));
  }

  sub({ re, im }: Complex): Complex {
    return this.with(this.re.sub(re), this.im.sub(im));
  }

  mul({ re, im }: { readonly re: ValueLike; readonly im: ValueLike }): Complex {
    return this.timesI().scale(im).addScaled(this, re);
  }

  scale(factor: ValueLike): Complex {
    return this.with(this.re.mul(factor), this.im.mul(factor));
  }

  addScaled({ re, im }: Complex, factor: ValueLike): Complex {
    return this.with(this.k.mulAdd(re, factor, this.re), this.k.mulAdd(im, factor, this.im));
  }

  conj(): Complex {
    return this.with(this.re, negated(this.im));
  }

  timesI(): Complex {
    return this.with(negated(this.im), this.re);
  }

  /** The product with exp(−2πi·m/n). */
  turn(m: number, n: number): Complex {
    if (m === 0) return this;
    if ((4 * m) % n === 0) return this.with(this.im, negated(this.re)).turn(m - n / 4, n);
    const [re, im] = rootOfUnity(m, n);
    return this.mul({ re, im });
  }

  /** This where `condition` holds, and elsewhere `other`, whose parts may be numbers. */
  where(condition: Value, other: { readonly re: ValueLike; readonly im: ValueLike }): Complex {
    return this.with(condition.select(this.re, other.re), condition.select(this.im, other.im));
  }
}
