import { argmax, DTypeError } from "../../../index.js";
import type { Case } from "../../case.js";

const LENGTH = 2 ** 31 + 1027;

export const hugeCases: Case[] = [
  {
    name: "reductions: sum, argmax and add reach past 2³¹ elements",
    tier: "full",
    needs: { bufferBytes: LENGTH + 1024 },
    async run(t) {
      using x = t.device.ones(LENGTH, { dtype: "uint8" });
      const peak = 2 ** 31 + 5;
      x.slice(3).assign(4);
      x.slice(peak).assign(9);
      x.slice(-1).assign(9);
      const total = BigInt(LENGTH + 3 + 8 + 8);
      await t.holds(x.sum(), total, "sum");
      await t.holds(argmax(x, { dtype: "int64" }), BigInt(peak), "argmax");
      t.throws(DTypeError, /argmax: .*dtype: "int64"/, () => argmax(x));

      x.add(x, { out: x });
      await t.holds(x.sum(), 2n * total, "the sum after add");
      await t.holds(x.slice({ start: peak - 1, stop: peak + 2 }), [2, 18, 2], "around the peak");
      await t.holds(x.slice("-2:"), [2, 18], "the end");
    },
  },
];
