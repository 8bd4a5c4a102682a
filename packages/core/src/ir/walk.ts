import type { Block, Expression, Kernel, Local, Memory, Statement, StatementOf } from "./nodes.js";

/** The blocks directly inside a statement. */
export function blocksOf(statement: Statement): Block[] {
  if (statement.kind === "if") return [statement.body, statement.otherwise];
  return "body" in statement ? [statement.body] : [];
}

/** Every statement in a block at any depth, in order. */
export function flatten(block: Block): Statement[] {
  return block.flatMap((statement) => [statement, ...blocksOf(statement).flatMap(flatten)]);
}

/** The expressions that a statement evaluates itself, leaving out those of its blocks. */
export function expressionsOf(statement: Statement): Expression[] {
  const found: Expression[] = [];
  mapExpressions(statement, (expression) => (found.push(expression), expression));
  return found;
}

export function mapExpressions(s: Statement, map: (e: Expression) => Expression): Statement {
  switch (s.kind) {
    case "let":
    case "assign":
    case "shuffle":
      return { ...s, value: map(s.value) };
    case "load":
      return { ...s, index: map(s.index) };
    case "store":
      return { ...s, index: map(s.index), values: s.values.map((value) => map(value)) };
    case "atomic": {
      const [index, value] = [map(s.index), map(s.value)];
      return { ...s, index, value, expected: s.expected && map(s.expected) };
    }
    case "if":
      return { ...s, condition: map(s.condition) };
    case "for":
      return { ...s, start: map(s.start), stop: map(s.stop), step: map(s.step) };
    default:
      return s;
  }
}

export function mapBlocks(statement: Statement, map: (block: Block) => Block): Statement {
  if (statement.kind === "if") {
    return { ...statement, body: map(statement.body), otherwise: map(statement.otherwise) };
  }
  return "body" in statement ? { ...statement, body: map(statement.body) } : statement;
}

/** The expressions without operands that an expression is made of, once for each use. */
export const leavesOf = (expression: Expression): Expression[] =>
  expression.kind === "operation" ? expression.operands.flatMap(leavesOf) : [expression];

/** The locals that a statement reads itself, once for each use. */
export const localsRead = (statement: Statement): Local[] =>
  expressionsOf(statement)
    .flatMap(leavesOf)
    .filter((leaf) => leaf.kind === "local");

/** The locals that a statement declares or assigns to. */
export function localsWritten(statement: Statement): readonly Local[] {
  if (statement.kind === "load") return statement.locals;
  return "local" in statement ? [statement.local] : [];
}

/** Every load, store and atomic update in a kernel. */
export const accessesOf = ({ body }: Kernel): StatementOf<"load" | "store" | "atomic">[] =>
  flatten(body).filter((statement) => "memory" in statement);

/** The buffers and shared arrays that a kernel changes. */
export const memoriesWritten = (kernel: Kernel): Set<Memory> =>
  new Set([
    ...accessesOf(kernel).flatMap(({ kind, memory }) => (kind === "load" ? [] : [memory])),
    ...(kernel.verbatim?.arrays ?? []).flatMap((x) => (x.access === "read" ? [] : [x.buffer])),
  ]);

/** The buffers and shared arrays that a kernel takes values from. */
export function memoriesRead(kernel: Kernel): Set<Memory> {
  const used = new Set(flatten(kernel.body).flatMap(localsRead));
  const reads = accessesOf(kernel).filter((s) => localsWritten(s).some((local) => used.has(local)));
  return new Set(reads.map(({ memory }) => memory));
}

/** Whether a statement holds a `break` that leaves the loop around it. */
export function breaksOut(statement: Statement): boolean {
  if (statement.kind === "if") return blocksOf(statement).flat().some(breaksOut);
  return statement.kind === "break";
}
