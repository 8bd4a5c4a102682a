// Ways round what some drivers get wrong.
import {
  flatten,
  type Block,
  type Extension,
  type CFlavour,
  type Statement,
} from "@gpuarray/core/backend";

/** Spellings that replace or add to those of plain OpenCL C. */
export type Respelling = Required<Pick<CFlavour, "operators" | "helpers">>;

const isBarrier = (statement?: Statement<Extension>): boolean => statement?.kind === "barrier";

const holdsBarrier = (block: Block<Extension>): boolean => flatten(block).some(isBarrier);

const BARRIER = { kind: "barrier" } as const;

function closed(arm: Block<Extension>): Block<Extension> {
  const inner = closeBranches(arm);
  return holdsBarrier(inner) && !isBarrier(inner.at(-1)) ? [...inner, BARRIER] : inner;
}

/**
 * Ends each branch that holds a barrier with one, and puts one after each such loop. Without them,
 * PoCL copies the code that follows for each way out, and then sends all of a group's threads the way
 * that the first one went. Which kernels that hits depends on how its optimiser has laid them out.
 */
export const closeBranches = (block: Block<Extension>): Block<Extension> =>
  block.flatMap((s, i): Block<Extension> => {
    if (s.kind === "if") return [{ ...s, body: closed(s.body), otherwise: closed(s.otherwise) }];
    if (!("body" in s)) return [s];
    const loop = { ...s, body: closeBranches(s.body) };
    return holdsBarrier(s.body) && !isBarrier(block[i + 1]) ? [loop, BARRIER] : [loop];
  });

const GROWING = ["exp", "sinh", "cosh"];

/** PoCL's own overflow just short of the greatest float64. Out there, f(x) is e · f(x - 1). */
export const FULL_RANGE: Respelling = {
  operators: Object.fromEntries(GROWING.map((f) => [`${f}:float64`, `full_${f}($0)`])),
  helpers: Object.fromEntries(
    GROWING.map((f) => [
      `full_${f}`,
      `double full_${f}(double x) {
  const bool is_far = ${f === "exp" ? "x" : "fabs(x)"} > 709.0;
  return ${f}(is_far ? x - sign(x) : x) * (is_far ? M_E : 1.0);
}`,
    ]),
  ),
};

/** Unless a device rounds them correctly, these may be 3 ULP out. A Newton step makes 6 / 3 and √9 exact. */
export const REFINED_DIVISION: Respelling = {
  operators: { "div:float32": "refined_divide($0, $1)", "sqrt:float32": "refined_sqrt($0)" },
  helpers: {
    // q + step · (x - q·y) / y, scaled where the residual or the correction would underflow.
    newton: `float newton(float q, float x, float y, float step) {
  const bool is_tiny = fmin(fabs(x), fabs(q)) < 0x1p-80f;
  const float up = is_tiny ? 0x1p48f : 1.0f;
  const float refined = fma(fma(-q * up, y, x * up) / y, is_tiny ? step * 0x1p-48f : step, q);
  return isnormal(q) && isnormal(refined) ? refined : q;
}`,
    refined_divide: "float refined_divide(float a, float b) { return newton(a / b, a, b, 1.0f); }",
    refined_sqrt: `float refined_sqrt(float x) {
  const float root = sqrt(x);
  return newton(root, x, root, 0.5f);
}`,
  },
};
