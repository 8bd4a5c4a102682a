import { DTypeError } from "@gpuarray/core";
import { openDevice } from "@gpuarray/cpu";
import { expect, test } from "vitest";
import { DTYPES, PROMOTIONS } from "./promotion-table.js";

test.for(DTYPES)("%s promotes with every dtype as the table says", async (dtype) => {
  using device = await openDevice();
  for (const [column, other] of DTYPES.entries()) {
    const add = () => device.empty(0, { dtype }).add(device.empty(0, { dtype: other })).dtype;
    const expected = PROMOTIONS[dtype][column];
    if (expected === null) expect(add, other).toThrow(DTypeError);
    else expect(add(), other).toBe(expected);
  }
});
