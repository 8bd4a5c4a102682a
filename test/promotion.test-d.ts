import type { DType, Promote } from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";
import type { DTYPES, PROMOTIONS } from "./promotion-table.js";

type OrNull<D> = [D] extends [never] ? null : D;

type Row<A extends DType, Columns extends readonly DType[]> = {
  readonly [I in keyof Columns]: OrNull<Promote<A, Columns[I]>>;
};

test("Promote follows the table for every pair of dtypes", () => {
  expectTypeOf<(typeof DTYPES)[number]>().toEqualTypeOf<DType>();
  expectTypeOf<{ readonly [A in DType]: Row<A, typeof DTYPES> }>().toEqualTypeOf<
    typeof PROMOTIONS
  >();
});
