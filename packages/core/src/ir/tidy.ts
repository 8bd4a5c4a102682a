// Makes a traced kernel fit to read: drops what nothing needs, and nests values that are used once.
import type { Block, Extension, Expression, Local, Statement, StatementOf } from "./nodes.js";
import {
  blocksOf,
  flatten,
  leavesOf,
  localsRead,
  localsWritten,
  mapBlocks,
  mapExpressions,
} from "./walk.js";

/** The most operands that nesting puts into one expression. */
const LONGEST_EXPRESSION = 5;

const PURE: readonly Statement<Extension>["kind"][] = ["let", "assign", "load", "shuffle", "call"];

function removeUnused(body: Block<Extension>, results: readonly Local[]): Block<Extension> {
  const needed = new Set(results);
  const keep = (block: Block<Extension>): Block<Extension> =>
    block
      .toReversed()
      .flatMap((original) => {
        const statement = mapBlocks(original, keep);
        const blocks = blocksOf(statement);
        const isNeeded = PURE.includes(statement.kind)
          ? localsWritten(statement).some((local) => needed.has(local))
          : blocks.length === 0 || blocks.some((inner) => inner.length > 0);
        if (!isNeeded) return [];
        localsRead(statement).forEach((local) => needed.add(local));
        return [statement];
      })
      .reverse();
  // A loop can need what it assigns later on, so one backward pass may not be enough.
  for (;;) {
    const before = needed.size;
    const kept = keep(body);
    if (needed.size === before) return kept;
  }
}

function nest(block: Block<Extension>, uses: ReadonlyMap<Local, number>): Block<Extension> {
  const movable = new Map<Expression, StatementOf<"let">>();
  const moved = new Set<Statement<Extension>>();

  const substitute = (root: Expression): Expression => {
    let room = LONGEST_EXPRESSION - leavesOf(root).length;
    const visit = (expression: Expression): Expression => {
      if (expression.kind === "operation") {
        return { ...expression, operands: expression.operands.map(visit) };
      }
      const definition = movable.get(expression);
      const growth = definition ? leavesOf(definition.value).length - 1 : Infinity;
      if (!definition || growth > room) return expression;
      room -= growth;
      moved.add(definition);
      return definition.value;
    };
    return visit(root);
  };

  const statements = block.map((original) => {
    // A loop evaluates its bounds on every pass, while its body may change what they read.
    const header = original.kind === "for" ? original : mapExpressions(original, substitute);
    const statement = mapBlocks(header, (inner) => nest(inner, uses));
    if (statement.kind === "let" && !statement.local.isMutable && uses.get(statement.local) === 1) {
      movable.set(statement.local, statement);
    }
    if (blocksOf(statement).length > 0) movable.clear();
    if (statement.kind === "assign") {
      for (const [local, { value }] of movable) {
        if (leavesOf(value).includes(statement.local)) movable.delete(local);
      }
    }
    localsRead(original).forEach((local) => movable.delete(local));
    return statement;
  });
  return statements.filter((statement) => !moved.has(statement));
}

/** `results` are the locals that are read after the block. */
export function tidy(body: Block<Extension>, results: readonly Local[] = []): Block<Extension> {
  const kept = removeUnused(body, results);
  const uses = new Map<Local, number>();
  for (const local of [...flatten(kept).flatMap(localsRead), ...results])
    uses.set(local, (uses.get(local) ?? 0) + 1);
  return nest(kept, uses);
}
