import { ArgumentError } from "../errors.js";
import type { Block, Extension, Expression, Kernel, Statement } from "./nodes.js";
import { blocksOf, expressionsOf, leavesOf, localsWritten, memoriesWritten } from "./walk.js";

const isUniformLoad = (statement: Statement<Extension>): boolean =>
  statement.kind === "load" && statement.isUniform === true;

/**
 * Refuses a barrier or shuffle that only some threads of a group might reach, which would hang one
 * device and give wrong answers on another. The rules are WGSL's, the strictest of the dialects.
 */
export function checkUniformity(operation: string, kernel: Kernel<Extension>): void {
  const written = memoriesWritten(kernel);
  /** Locals that may differ between threads, and loops that they may leave at different times. */
  const divergent = new Set<Expression | Statement<Extension>>();
  const differs = (leaf: Expression): boolean =>
    divergent.has(leaf) || (leaf.kind === "builtin" && leaf.name === "thread");

  const visit = (
    block: Block<Extension>,
    isDivergent: boolean,
    loop?: Statement<Extension>,
  ): void => {
    for (const statement of block) {
      const { kind } = statement;
      if (isDivergent && (kind === "barrier" || kind === "shuffle" || kind === "fragment")) {
        throw new ArgumentError(
          `${operation}: every thread of a group must reach a barrier or a group operation, but ` +
            `one is in a branch or loop that depends on the thread. Move it out.`,
        );
      }
      if (isDivergent && kind === "break" && loop) divergent.add(loop);
      const varies =
        isDivergent ||
        divergent.has(statement) ||
        kind === "shuffle" ||
        ("memory" in statement && written.has(statement.memory) && !isUniformLoad(statement)) ||
        expressionsOf(statement).flatMap(leavesOf).some(differs);
      if (varies) localsWritten(statement).forEach((local) => divergent.add(local));
      for (const inner of blocksOf(statement))
        visit(inner, varies, kind === "if" ? loop : statement);
    }
  };

  for (let before = -1; before < divergent.size;) {
    before = divergent.size;
    visit(kernel.body, false);
  }
}
