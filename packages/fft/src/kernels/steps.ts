// What is done to a line before and after its complex transform, as part of a kernel's loads and stores.
import type { Value } from "@gpuarray/core";
import type { Complex } from "./complex.js";
import type { Lookup, Table } from "./lookup.js";

/** A line, as the means to compute any one of its elements. */
export type Line = (index: Value) => Complex;

export type Roles = Readonly<Record<string, "integer" | "real" | "table">>;

type Arguments<R extends Roles, ForTable, ForNumber> = {
  readonly [K in keyof R]: R[K] extends "table" ? ForTable : ForNumber;
};

/** The part of a step that a program depends on. */
export interface Rule<R extends Roles = Roles> {
  readonly name: string;
  readonly roles: R;
  /** Whether an element needs others than the one at its own index. */
  readonly gathers?: boolean;
  apply(x: Line, i: Value, args: Arguments<R, Lookup, Value>): Complex;
}

export interface Step {
  readonly rule: Rule;
  readonly args: Readonly<Record<string, Table | number>>;
}

const step =
  <const R extends Roles>(rule: Rule<R>) =>
  (args: Arguments<R, Table, number>): Step => ({ rule, args });

const ZERO = { re: 0, im: 0 };

const realAtZero = (z: Complex, i: Value): Complex => z.with(z.re, i.eq(0).select(0, z.im));

/** Zeros from index `n` on. */
export const padded = step({
  name: "padded",
  roles: { n: "integer" },
  apply: (x, i, { n }) => x(i.min(n.sub(1))).where(i.lt(n), ZERO),
});

/** A factor for each part. With opposite signs it conjugates, so an inverse needs no program of its own. */
export const scaled = step({
  name: "scaled",
  roles: { re: "real", im: "real" },
  apply(x, i, { re, im }) {
    const z = x(i);
    return z.with(z.re.mul(re), z.im.mul(im));
  },
});

export const scaledAtZero = step({
  name: "scaledAtZero",
  roles: { factor: "real" },
  apply: (x, i, { factor }) => x(i).scale(i.eq(0).select(factor, 1)),
});

export const conjugated = step({ name: "conjugated", roles: {}, apply: (x, i) => x(i).conj() })({});

export const modulated = step({
  name: "modulated",
  roles: { by: "table" },
  apply: (x, i, { by }) => x(i).mul(by(i)),
});

/** Real neighbours as the parts of one number. */
export const paired = step({
  name: "paired",
  roles: {},
  gathers: true,
  apply(x, i) {
    const even = x(i.mul(2));
    return even.with(even.re, x(i.mul(2).add(1)).re);
  },
})({});

export const unpaired = step({
  name: "unpaired",
  roles: {},
  gathers: true,
  apply(x, i) {
    const z = x(i.shr(1));
    return z.with(i.and(1).select(z.im, z.re), z.im);
  },
})({});

/** Twice the spectrum of a real line, from that of its `half` pairs. The roots are of its length. */
export const untangled = step({
  name: "untangled",
  roles: { half: "integer", roots: "table" },
  gathers: true,
  apply(x, i, { half, roots }) {
    const isLow = i.lt(half);
    const j = isLow.select(i, i.sub(half));
    const [a, b] = [x(j), x(j.eq(0).select(0, half.sub(j))).conj()];
    const odd = a.sub(b).mul(roots(j)).timesI();
    return a.add(b).addScaled(odd, isLow.select(-1, 1).astype(a.re.dtype));
  },
});

/** Twice the spectrum of a real line's `half` pairs, from the first `half + 1` elements of its own. */
export const tangled = step({
  name: "tangled",
  roles: { half: "integer", roots: "table" },
  gathers: true,
  apply(x, i, { half, roots }) {
    const [a, b] = [x(i), x(half.sub(i)).conj()].map((z) => realAtZero(z, i));
    const odd = a.sub(b).mul(roots(i).conj());
    return a.add(b).add(odd.timesI());
  },
});

/** An even line of length `n`, from its first half. */
export const reflected = step({
  name: "reflected",
  roles: { n: "integer" },
  gathers: true,
  apply: (x, i, { n }) => x(i.min(n.sub(i))),
});

/** The whole spectrum of a real line of odd length `n`, from its first half. */
export const mirrored = step({
  name: "mirrored",
  roles: { n: "integer" },
  gathers: true,
  apply(x, i, { n }) {
    const opposite = n.sub(i);
    const z = realAtZero(x(i.min(opposite)), i);
    return z.where(i.lt(opposite), z.conj());
  },
});

/** The even elements and then the odd ones backwards, which turns a DCT into a DFT (Makhoul, 1980). */
export const folded = step({
  name: "folded",
  roles: { n: "integer" },
  gathers: true,
  apply: (x, i, { n }) => x(i.mul(2).min(n.sub(i).mul(2).sub(1))),
});

export const unfolded = step({
  name: "unfolded",
  roles: { n: "integer" },
  gathers: true,
  apply: (x, i, { n }) => x(i.and(1).select(n.sub(1).sub(i.shr(1)), i.shr(1))),
});

/** The DCT of a line of length `n`, from the DFT of it folded. The roots are of four times that. */
export const cosines = step({
  name: "cosines",
  roles: { n: "integer", roots: "table" },
  gathers: true,
  apply(x, i, { n, roots }) {
    const [root, opposite] = [roots(i), x(i.eq(0).select(0, n.sub(i)))];
    return x(i).mul(root).add(opposite.mul(root.conj()));
  },
});

/** Twice the DFT of a folded line, from the line's DCT. */
export const fromCosines = step({
  name: "fromCosines",
  roles: { n: "integer", roots: "table" },
  gathers: true,
  apply(x, i, { n, roots }) {
    const opposite = x(n.sub(i.max(1))).where(i.gt(0), ZERO);
    return x(i).sub(opposite.timesI()).mul(roots(i).conj());
  },
});
