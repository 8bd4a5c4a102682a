// For backends in which one thread of the host stands in for a whole group. The kernel is cut at its
// barriers, and each stretch between them runs as a loop over the group's threads.
import type { Block, Call, Expression, Local, Statement, StatementOf } from "./nodes.js";
import { breaksOut, flatten, localsRead, localsWritten } from "./walk.js";

/** Statements that each thread runs to their end before the next thread starts. */
export interface ThreadStretch {
  readonly kind: "stretch";
  readonly body: Block<Call>;
  /** The locals that it takes from earlier stretches, and those that it leaves for later ones. */
  readonly inherits: readonly Local[];
  readonly leaves: readonly Local[];
}

/**
 * A stretch, or a branch or loop that the group takes as one. All threads agree on its expressions, so
 * the first can speak for them. Their locals are left by stretches, or are the counters of such loops.
 */
export type KernelPiece =
  | ThreadStretch
  | {
      readonly kind: "if";
      readonly condition: Expression;
      readonly body: readonly KernelPiece[];
      readonly otherwise: readonly KernelPiece[];
    }
  | (Omit<StatementOf<"for">, "body"> & { readonly body: readonly KernelPiece[] })
  | { readonly kind: "loop"; readonly body: readonly KernelPiece[] }
  | { readonly kind: "break" };

const hasBarrier = (statement: Statement<Call>): boolean =>
  flatten([statement]).some(({ kind }) => kind === "barrier");

/** A kernel's body in pieces, and the locals that need a place for each thread because they outlive a stretch. */
export function splitAtBarriers(body: Block<Call>): {
  pieces: readonly KernelPiece[];
  carried: ReadonlySet<Local>;
} {
  const [carried, counters] = [new Set<Local>(), new Set<Local>()];
  const open: [written: Local[], leaves: Local[]][] = [];

  function carry(locals: readonly Local[]): Local[] {
    const own = [...new Set(locals)].filter((local) => !counters.has(local));
    for (const local of own) carried.add(local);
    return own;
  }

  function stretchOf(statements: Block<Call>): KernelPiece[] {
    if (statements.length === 0) return [];
    const all = flatten(statements);
    const declared = new Set(all.filter(({ kind }) => kind !== "assign").flatMap(localsWritten));
    const [written, leaves]: Local[][] = [all.flatMap(localsWritten), []];
    const inherits = carry(
      [...all.flatMap(localsRead), ...written].filter((local) => !declared.has(local)),
    );
    open.push([written, leaves]);
    return [{ kind: "stretch", body: statements, inherits, leaves }];
  }

  function together(s: Statement<Call>): KernelPiece[] {
    carry(localsRead(s));
    if (s.kind === "for") counters.add(s.local);
    if (s.kind === "if") return [{ ...s, body: cut(s.body), otherwise: cut(s.otherwise) }];
    if (s.kind === "for" || s.kind === "loop") return [{ ...s, body: cut(s.body) }];
    return s.kind === "break" ? [s] : [];
  }

  function cut(block: Block<Call>): KernelPiece[] {
    const pieces: KernelPiece[] = [];
    let start = 0;
    for (const [i, statement] of block.entries()) {
      // A `break` seen from here leaves a loop that has a barrier, so the group leaves together.
      if (!hasBarrier(statement) && !breaksOut(statement)) continue;
      pieces.push(...stretchOf(block.slice(start, i)), ...together(statement));
      start = i + 1;
    }
    return [...pieces, ...stretchOf(block.slice(start))];
  }

  const pieces = cut(body);
  for (const [written, leaves] of open)
    leaves.push(...new Set(written.filter((local) => carried.has(local))));
  return { pieces, carried };
}
