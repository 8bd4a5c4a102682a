import type { Block, Extension, Kernel } from "./nodes.js";
import { mapBlocks } from "./walk.js";

/** The kernel, with no loop that asks for more than `most` copies of its body. */
export function limitUnrolling(kernel: Kernel, most: number): Kernel {
  const limit = (block: Block<Extension>): Block<Extension> =>
    block.map((s) =>
      mapBlocks(s.kind === "for" ? { ...s, unroll: Math.min(s.unroll, most) } : s, limit),
    );
  return { ...kernel, body: limit(kernel.body) as Block };
}
