// Factors that a plain product would turn into NaN.
import { blas } from "../../../index.js";
import type { Case } from "../../case.js";

const uplo = "upper";

export const factorCases: Case[] = [
  {
    name: "blas matrices: an empty sum adds nothing, whatever alpha is",
    tier: "full",
    async run(t) {
      const { device } = t;
      const a = device.empty([1, 0]);
      for (const alpha of [1 / 0, device.array(NaN)]) {
        const out = device.ones([1, 1]);
        const options = { alpha, beta: 2, out };
        await t.holds(blas.gemm(a, a.T, options), [[2]], "gemm");
        await t.holds(blas.syrk(a, { ...options, uplo }), [[4]], "syrk");
        await t.holds(blas.syr2k(a, a, { ...options, uplo }), [[8]], "syr2k");
        blas.convgemm(device.empty([0, 1, 1]), device.empty([1, 0, 1, 1]), {
          ...options,
          out: out.slice(null),
        });
        await t.holds(out, [[16]], "convgemm");
      }
    },
  },
  {
    name: "blas matrices: herk's real factors scale each part alone",
    tier: "full",
    async run(t) {
      const complex = { dtype: "complex64" } as const;
      const out = t.device.full([2, 2], { re: Infinity, im: 1 }, complex);
      blas.herk(t.device.zeros([2, 1], complex), { uplo, beta: 2, out });
      await t.holds(out.slice(0, 1), { re: Infinity, im: 2 });

      const huge = t.device.full([1, 1], { re: 1e30, im: 1e30 }, complex);
      await t.holds(blas.herk(huge, { uplo, alpha: 2 }), [[{ re: Infinity, im: 0 }]]);
    },
  },
];
