// A barrier that orders buffers also fences device memory, and in WGSL is two barriers.
import type { Block, Extension, Kernel, Statement } from "./nodes.js";
import { flatten, mapBlocks, memoriesWritten } from "./walk.js";

/** Keeps `ordersBuffers` only where a written buffer may have been touched since the last such barrier. */
export function relaxBarriers(kernel: Kernel): Kernel {
  const written = memoriesWritten(kernel);
  const touches = (s: Statement<Extension>): boolean =>
    "memory" in s && s.memory.space === "buffer" && written.has(s.memory);

  function relax(block: Block<Extension>, isPendingAtStart: boolean): Block<Extension> {
    let isPending = isPendingAtStart;
    return block.map((s) => {
      if (s.kind === "barrier" && s.ordersBuffers) {
        const ordersBuffers = isPending;
        isPending = false;
        return { ...s, ordersBuffers };
      }
      const before = isPending;
      isPending ||= flatten([s]).some(touches);
      // A loop's body also follows itself.
      return mapBlocks(s, (inner) => relax(inner, s.kind === "if" ? before : isPending));
    });
  }
  return { ...kernel, body: relax(kernel.body, false) as Block };
}
