import { customVjp, grad, jit, valueAndGrad, vjp, type GpuArray } from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

type Floats = GpuArray<"float32">;
type Params = { w: Floats; layers: GpuArray<"float64">[] };

declare const params: Params;
declare const x: Floats;
declare const loss: (params: Params, x: Floats, scale: number) => Floats;

test("gradients have the types of their arguments", () => {
  expectTypeOf(grad(loss)(params, x, 1)).toEqualTypeOf<Params>();
  expectTypeOf(jit(grad(loss, { argnums: 1 }))(params, x, 1)).toEqualTypeOf<Floats>();
  const [ofX, ofParams] = grad(loss, { argnums: [1, 0] })(params, x, 1);
  expectTypeOf(ofX).toEqualTypeOf<Floats>();
  expectTypeOf(ofParams).toEqualTypeOf<Params>();
  // @ts-expect-error The function must return an array.
  grad((a: Floats) => [a]);
});

test("values and aux keep their types", () => {
  using plain = valueAndGrad(loss)(params, x, 1);
  expectTypeOf(plain.value).toEqualTypeOf<Floats>();
  expectTypeOf(plain).not.toHaveProperty("aux");
  const { aux, grad: slope } = valueAndGrad((a: Floats) => [a.sum(), { big: a.gt(1) }], {
    hasAux: true,
  })(x);
  expectTypeOf(aux).toEqualTypeOf<{ big: GpuArray<"bool"> }>();
  expectTypeOf(slope).toEqualTypeOf<Floats>();
  expectTypeOf(
    vjp((a: Floats, p: Params) => ({ y: a.mul(p.w) }), [x, params], { y: x }).grad[1],
  ).toEqualTypeOf<Params>();
});

test("a custom rule is typed by its function", () => {
  const ruled = customVjp(loss, (g, _, p) => [{ w: g.mul(p.w), layers: null }, null]);
  expectTypeOf(ruled).toEqualTypeOf<typeof loss>();
  // @ts-expect-error A cotangent is an array.
  customVjp(loss, () => [null, 1]);
});
