import type {
  Block,
  Expression,
  Extension,
  Kernel,
  Local,
  Memory,
  PureFunction,
  Statement,
  StatementOf,
} from "./nodes.js";

/** What statements of type `S` can hold: only the extensions that they can be. */
type Inside<S> = Statement<Extract<S, Extension>>;

/** The blocks directly inside a statement. */
export function blocksOf<S extends Statement<Extension> = Statement>(
  statement: S,
): (readonly Inside<S>[])[];
export function blocksOf(statement: Statement<Extension>): Block<Extension>[] {
  if (statement.kind === "if") return [statement.body, statement.otherwise];
  return "body" in statement ? [statement.body] : [];
}

/** Every statement in a block at any depth, in order. */
export function flatten<S extends Statement<Extension> = Statement>(
  block: readonly S[],
): Inside<S>[];
export function flatten(block: Block<Extension>): Statement<Extension>[] {
  return block.flatMap((statement) => [statement, ...blocksOf(statement).flatMap(flatten)]);
}

/** The functions that a block calls at any depth, each once, and after those that it calls itself. */
export function functionsOf(block: Block<Extension>): PureFunction[] {
  const found = new Set<PureFunction>();
  const visit = (body: Block<Extension>): void => {
    for (const statement of flatten(body)) {
      if (statement.kind !== "call" || found.has(statement.callee)) continue;
      visit(statement.callee.body);
      found.add(statement.callee);
    }
  };
  visit(block);
  return [...found];
}

/** The expressions that a statement evaluates itself, leaving out those of its blocks. */
export function expressionsOf(statement: Statement<Extension>): Expression[] {
  const found: Expression[] = [];
  mapExpressions(statement, (expression) => (found.push(expression), expression));
  return found;
}

export function mapExpressions(
  s: Statement<Extension>,
  map: (e: Expression) => Expression,
): Statement<Extension> {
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
    case "call":
      return { ...s, operands: s.operands.map((operand) => map(operand)) };
    case "fragment":
      return "index" in s ? { ...s, index: map(s.index) } : s;
    case "if":
      return { ...s, condition: map(s.condition) };
    case "for":
      return { ...s, start: map(s.start), stop: map(s.stop), step: map(s.step) };
    default:
      return s;
  }
}

export function mapBlocks(
  statement: Statement<Extension>,
  map: (block: Block<Extension>) => Block<Extension>,
): Statement<Extension> {
  if (statement.kind === "if") {
    return { ...statement, body: map(statement.body), otherwise: map(statement.otherwise) };
  }
  return "body" in statement ? { ...statement, body: map(statement.body) } : statement;
}

/** The expressions without operands that an expression is made of, once for each use. */
export const leavesOf = (expression: Expression): Expression[] =>
  expression.kind === "operation" ? expression.operands.flatMap(leavesOf) : [expression];

/** The locals that a statement reads itself, once for each use. */
export const localsRead = (statement: Statement<Extension>): Local[] =>
  expressionsOf(statement)
    .flatMap(leavesOf)
    .filter((leaf) => leaf.kind === "local");

/** The locals that a statement declares or assigns to. */
export function localsWritten(statement: Statement<Extension>): readonly Local[] {
  if ("locals" in statement) return statement.locals;
  return "local" in statement ? [statement.local] : [];
}

/** Every load, store and atomic update in a kernel. */
export const accessesOf = ({
  body,
}: Kernel<Extension>): StatementOf<"load" | "store" | "atomic">[] =>
  flatten(body).filter((statement) => "memory" in statement);

/** The buffers and shared arrays that a kernel changes. */
export const memoriesWritten = (kernel: Kernel<Extension>): Set<Memory> =>
  new Set([
    ...accessesOf(kernel).flatMap(({ kind, memory }) => (kind === "load" ? [] : [memory])),
    ...(kernel.verbatim?.arrays ?? []).flatMap((x) => (x.access === "read" ? [] : [x.buffer])),
  ]);

/** The buffers and shared arrays that a kernel takes values from. */
export function memoriesRead(kernel: Kernel<Extension>): Set<Memory> {
  const used = new Set(flatten(kernel.body).flatMap(localsRead));
  const reads = accessesOf(kernel).filter((s) => localsWritten(s).some((local) => used.has(local)));
  return new Set(reads.map(({ memory }) => memory));
}

/** Whether a statement holds a `break` that leaves the loop around it. */
export function breaksOut(statement: Statement<Extension>): boolean {
  if (statement.kind === "if") return blocksOf(statement).flat().some(breaksOut);
  return statement.kind === "break";
}
