import type { Block, Extension, Local, Statement } from "../nodes.js";
import { blocksOf, localsRead, localsWritten } from "../walk.js";

/**
 * The statements that a group takes together, those around them, and all that steers those. WGSL
 * must be able to prove that every thread gets there, so they have to keep their form.
 */
export function pinnedIn(body: Block<Extension>): ReadonlySet<Statement<Extension>> {
  const [pinned, steering] = [new Set<Statement<Extension>>(), new Set<Local>()];

  function visit(block: Block<Extension>, isLoopPinned: boolean): void {
    for (const s of block.toReversed()) {
      for (const inner of blocksOf(s)) visit(inner, s.kind === "if" ? isLoopPinned : pinned.has(s));
      const steers =
        blocksOf(s).some((inner) => inner.some((own) => pinned.has(own))) ||
        localsWritten(s).some((local) => steering.has(local)) ||
        (s.kind === "break" && isLoopPinned) ||
        (s.kind === "load" && s.isUniform === true) ||
        s.kind === "fragment";
      if (steers) for (const local of localsRead(s)) steering.add(local);
      if (steers || s.kind === "barrier" || s.kind === "shuffle") pinned.add(s);
    }
  }

  for (let found = -1; found < pinned.size;) {
    found = pinned.size;
    visit(body, false);
  }
  return pinned;
}
