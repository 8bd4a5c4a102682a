import { itemSize } from "../dtype/dtypes.js";
import { ArgumentError } from "../errors.js";
import { fold } from "./fold.js";
import type {
  Block,
  BufferMemory,
  Extension,
  CellType,
  Expression,
  Kernel,
  Local,
  MachineType,
  Operation,
  Operator,
  Parameter,
  PureFunction,
  SharedMemory,
  Statement,
  Target,
} from "./nodes.js";
import { tidy } from "./tidy.js";
import { expressionsOf, leavesOf, localsWritten } from "./walk.js";

interface OpenBlock {
  readonly statements: Statement<Extension>[];
  /** The results of the operations and calls already made here, by `keyOf`. */
  readonly known: Map<string, readonly Local[]>;
}

const keyOf = (expression: Expression): string => {
  if (expression.kind === "operation") {
    return `${expression.operator}:${expression.type}(${expression.operands.map(keyOf).join()})`;
  }
  if (expression.kind !== "constant") return expression.name;
  return Object.is(expression.value, -0) ? "-0" : `${expression.value}:${expression.type}`;
};

/** Collects the statements and declarations of one kernel, in machine types. */
export class Emitter {
  /** While set, a float product that feeds a sum may skip its own rounding. */
  contracts = false;
  residentGroups: number | undefined;
  argumentBytes = 0;
  /** If set, it is given every statement, even of blocks that are thrown away. */
  journal: Statement<Extension>[] | undefined;
  /** A uint32 that is zero, but only at run time. By default it is a parameter that nothing writes. */
  zero: () => Expression = () => (this.#zero ??= this.parameter("zero", "uint32"));

  readonly #blocks: OpenBlock[] = [{ statements: [], known: new Map() }];
  readonly #visible = new Set<Expression>();
  readonly #products = new Map<Expression, Operation>();
  readonly #nameCounts = new Map<string, number>();
  readonly #buffers: BufferMemory[] = [];
  readonly #shared: SharedMemory[] = [];
  readonly #parameters: Parameter[] = [];
  #zero: Parameter | undefined;

  constructor(
    /** The operation being traced, for error messages. */
    readonly operation: string,
    readonly target: Target,
  ) {}

  /** Emits an operation unless its result is already at hand. */
  compute(operator: Operator, type: MachineType, ...given: Expression[]): Expression {
    const simpler = fold(operator, type, given) ?? this.#contract(operator, given);
    if (simpler) return simpler;

    const operands = given.map(this.#safe);
    const value: Operation = { kind: "operation", type, operator, operands };
    const key = keyOf(value);
    const known = this.#recall(key, operands);
    if (known) return known[0];

    const local = this.bind("t", value);
    this.#current.known.set(key, [local]);
    if (operator === "mul" && type.startsWith("float")) this.#products.set(local, value);
    return local;
  }

  /** Emits a call unless its results are already at hand. */
  call(callee: PureFunction, given: readonly Expression[]): readonly Local[] {
    const operands = given.map(this.#safe);
    const key = `${callee.name}(${operands.map(keyOf).join()})`;
    const known = this.#recall(key, operands);
    if (known) return known;

    const locals = callee.results.map(({ type }) => this.local("t", type));
    this.push({ kind: "call", locals, callee, operands });
    this.#current.known.set(key, locals);
    return locals;
  }

  /** Declares a local with a first value. */
  bind(hint: string, value: Expression, isMutable = false): Local {
    const local = this.local(hint, value.type, isMutable);
    this.push({ kind: "let", local, value: this.#safe(value) });
    return local;
  }

  assign(local: Local, value: Expression): void {
    this.push({ kind: "assign", local, value: this.#safe(value) });
  }

  /**
   * A float in a form that no optimiser can see through. Dialects with float64 round as written, so
   * there a new name, which stops contraction, is enough.
   */
  opaque(x: Expression): Expression {
    if (this.target.float64 || x.type === "float64") return this.bind("t", x);
    const bits = this.compute("xor", "uint32", this.compute("bitcast", "uint32", x), this.zero());
    return this.compute("bitcast", "float32", bits);
  }

  /** A fresh local, for a statement that the caller is about to push. */
  local(hint: string, type: MachineType, isMutable = false): Local {
    return { kind: "local", type, name: this.name(hint), isMutable };
  }

  push(statement: Statement<Extension>): void {
    this.#checkVisible(expressionsOf(statement).flatMap(leavesOf));
    if (statement.kind === "assign") this.#checkVisible([statement.local]);
    else if (statement.kind !== "for")
      localsWritten(statement).forEach((l) => this.#visible.add(l));
    this.#current.statements.push(statement);
    this.journal?.push(statement);
  }

  /** Collects what `fill` emits. Its locals, and those that it is `given`, go out of sight afterwards. */
  block(fill: () => void, ...given: Local[]): Block<Extension> {
    const block: OpenBlock = { statements: [], known: new Map() };
    this.#blocks.push(block);
    given.forEach((local) => this.#visible.add(local));
    fill();
    this.#blocks.pop();
    given.forEach((local) => this.#visible.delete(local));
    for (const statement of block.statements) {
      if (statement.kind !== "assign")
        localsWritten(statement).forEach((l) => this.#visible.delete(l));
    }
    return block.statements;
  }

  parameter(hint: string, type: Parameter["type"]): Parameter {
    const size = itemSize(type);
    const byteOffset = Math.ceil(this.argumentBytes / size) * size;
    const parameter: Parameter = { kind: "parameter", type, name: this.name(hint), byteOffset };
    this.argumentBytes = byteOffset + size;
    this.#parameters.push(parameter);
    this.#visible.add(parameter);
    return parameter;
  }

  buffer(hint: string, cell: CellType): BufferMemory {
    const buffer: BufferMemory = { space: "buffer", name: this.name(hint), cell };
    this.#buffers.push(buffer);
    return buffer;
  }

  shared(hint: string, cell: CellType, length: number): SharedMemory {
    const shared: SharedMemory = { space: "shared", name: this.name(hint), cell, length };
    this.#shared.push(shared);
    return shared;
  }

  finish(name: string, groupSize: number): Kernel {
    const alignment = Math.max(4, ...this.#parameters.map(({ type }) => itemSize(type)));
    return {
      // Not the operation's: many share one program, and the disk cache goes by its text.
      name: `${identifier(name)}_kernel`,
      groupSize,
      groupShape: [groupSize, 1, 1],
      residentGroups: this.residentGroups,
      buffers: this.#buffers,
      shared: this.#shared,
      parameters: this.#parameters,
      argumentBytes: Math.ceil(this.argumentBytes / alignment) * alignment,
      // It has calls only if the target claims them, and then the backend takes it as such.
      body: tidy(this.#blocks[0].statements) as Block,
    };
  }

  get #current(): OpenBlock {
    return this.#blocks[this.#blocks.length - 1];
  }

  /** WGSL compilers assume that there is no infinity, and miscompute with one that they can see. */
  readonly #safe = (x: Expression): Expression =>
    x.kind === "constant" &&
    x.type === "float32" &&
    Math.abs(Number(x.value)) === Infinity &&
    !this.target.float64
      ? this.opaque(x)
      : x;

  #recall(key: string, operands: readonly Expression[]): readonly Local[] | undefined {
    // Names repeat between kernels, so a foreign operand could match a key.
    this.#checkVisible(operands);
    return this.#blocks.findLast((block) => block.known.has(key))?.known.get(key);
  }

  /** A new name. No keyword or built-in of any dialect ends in an underscore and a number. */
  name(hint: string): string {
    const stem = identifier(hint);
    const count = this.#nameCounts.get(stem) ?? 0;
    this.#nameCounts.set(stem, count + 1);
    return `${stem}_${count}`;
  }

  #contract(operator: Operator, operands: readonly Expression[]): Expression | undefined {
    if (!this.contracts || (operator !== "add" && operator !== "sub")) return undefined;
    const [a, b] = operands;
    const product = this.#products.get(b) ?? (operator === "add" && this.#products.get(a));
    if (!product) return undefined;
    const [x, y] = product.operands;
    const factor = operator === "sub" ? this.compute("neg", x.type, x) : x;
    return this.compute("mulAdd", x.type, factor, y, this.#products.has(b) ? a : b);
  }

  #checkVisible(leaves: readonly Expression[]): void {
    for (const leaf of leaves) {
      if ((leaf.kind === "local" || leaf.kind === "parameter") && !this.#visible.has(leaf)) {
        throw new ArgumentError(
          `${this.operation}: a traced value was used outside the branch, loop or kernel that ` +
            `made it. Carry it out of a branch or loop in a variable.`,
        );
      }
    }
  }
}

/** Names come from users, and must never become code. */
const identifier = (hint: string): string =>
  hint.replace(/[^A-Za-z0-9]/g, "").replace(/^(?![A-Za-z])/, "v");
