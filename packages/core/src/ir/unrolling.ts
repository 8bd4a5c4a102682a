import type { Block, Kernel, Statement } from "./nodes.js";

/** The kernel, with no loop that asks for more than `most` copies of its body. */
export function limitUnrolling(kernel: Kernel, most: number): Kernel {
  const limit = (block: Block): Block =>
    block.map((s): Statement => {
      if (s.kind === "if") return { ...s, body: limit(s.body), otherwise: limit(s.otherwise) };
      if (s.kind === "for") return { ...s, unroll: Math.min(s.unroll, most), body: limit(s.body) };
      return s.kind === "loop" ? { ...s, body: limit(s.body) } : s;
    });
  return { ...kernel, body: limit(kernel.body) };
}
