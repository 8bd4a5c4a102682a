// syrk, herk, syr2k and her2k, of rank `other`.
import { blas } from "../../../index.js";
import { isStored, matricesFrom, randomSquare, transposed, UPLOS } from "../../blas-storage.js";
import { COMPLEXES, conjugated, times, toComplex, type Element } from "../../numbers.js";
import { download, poisonOf } from "../../placement.js";
import { expectSums, factorFor, productTerms, type Float, type Routine } from "./coverage.js";

/** What the other triangle holds: NaN to show a load, and in between a number to show a store. */
const untouched = (dtype: Float, i: number, j: number): Element =>
  (i + j) % 2 === 0 ? poisonOf(dtype) : 7;

function rankUpdate(name: "syrk" | "herk" | "syr2k" | "her2k"): Routine {
  const isHermitian = name.startsWith("her");
  const mirror = isHermitian ? "conjugate" : "transpose";
  return {
    name,
    choices: { uplo: UPLOS, trans: ["none", mirror] },
    ...(isHermitian && { dtypes: COMPLEXES }),
    async check(t, problem) {
      const { dtype, view, batch, n, other, uplo, trans } = problem;
      const structure = isHermitian ? "hermitian" : "symmetric";
      const shape = [...batch, n, n];
      const { storage, dense } = randomSquare(t.random, dtype, shape, {
        format: "general",
        structure,
        uplo,
      });
      const before = matricesFrom(dtype, shape, (i, j, outer) =>
        isStored({ uplo }, i, j) ? storage.at(...outer, i, j) : untouched(dtype, i, j),
      );
      const [x, y] = [batch, []].map((outer) => t.random.array(dtype, [...outer, n, other]));
      const [a, b] = [x, y].map((host) => t.array<Float>(transposed(host, trans), view));
      const alpha = name === "herk" ? 2 : factorFor(dtype, 2);
      const beta = isHermitian ? -0.5 : factorFor(dtype, -0.5);
      const options = { uplo, trans, alpha, beta, out: t.array<Float>(before, view) };

      const isSingle = name === "syrk" || name === "herk";
      const out = isSingle ? blas[name](a, options) : blas[name](a, b, options);
      const [xMirror, yMirror] = [x, y].map((host) => transposed(host, mirror));
      await expectSums(t, problem, out, shape, (at) => {
        const [i, j] = at.slice(-2);
        if (!isStored({ uplo }, i, j)) return [untouched(dtype, i, j)];
        const kept = times(beta, dense.at(...at));
        if (isSingle) return [kept, ...productTerms(alpha, x, xMirror, at)];
        const second = productTerms(isHermitian ? conjugated(alpha) : alpha, y, xMirror, at);
        return [kept, ...productTerms(alpha, x, yMirror, at), ...second];
      });
      if (!isHermitian) return;
      const { values } = await download(out);
      const isReal = values.every(
        (cell, at) => (at % n ** 2) % (n + 1) > 0 || toComplex(cell).im === 0,
      );
      t.assert(isReal, `${JSON.stringify(problem)}: the diagonal is not exactly real`);
    },
  };
}

export const RANK_UPDATES: Routine[] = [
  { ...rankUpdate("syrk"), quick: "float32" },
  rankUpdate("herk"),
  rankUpdate("syr2k"),
  { ...rankUpdate("her2k"), quick: "complex64" },
];
