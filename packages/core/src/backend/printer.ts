// The printer that all dialects with C's statements share. A dialect is a table of what differs.
import type {
  Block,
  Builtin,
  Extension,
  Constant,
  Expression,
  FragmentStep,
  Kernel,
  Local,
  Operation,
  Operator,
  Parameter,
  PureFunction,
  Statement,
  StatementOf,
} from "../ir/nodes.js";
import { breaksOut, functionsOf } from "../ir/walk.js";
import { range } from "../layout/shape.js";

/** Source text in which `$0`, `$1` and `$2` stand for the operands. */
export type Pattern = string | ((operation: Operation) => string);

/** Patterns by operator. A key such as `"div:float32"` matches on the last operand's type first. */
export type Patterns = Readonly<Partial<Record<Operator | `${Operator}:${string}`, Pattern>>>;

/** How a language differs from C. */
export interface Dialect {
  /** Patterns that replace or add to C's operators. Any other operator prints as a call. */
  readonly operators: Patterns;
  /** Functions and types by name, or by a regular expression. Those that the kernel mentions are printed before it. */
  readonly helpers: Readonly<Record<string, string>>;
  readonly barrier: string;
  /** A barrier that orders the group's accesses to buffers too, if `barrier` does not. */
  readonly bufferBarrier?: string;
  constant(constant: Constant): string;
  parameter(parameter: Parameter): string;
  builtin(builtin: Builtin): string;
  /** A declaration without its semicolon. */
  declare(local: Local, value: string): string;
  load(statement: StatementOf<"load">, index: string): string[];
  store(statement: StatementOf<"store">, index: string, values: string[]): string[];
  /** An expression that updates and gives the old value. `expected` precedes `value`, if any. */
  atomic(statement: StatementOf<"atomic">, index: string, operands: string[]): string;
  /** Needed only by targets with subgroups. */
  shuffle?(statement: StatementOf<"shuffle">, value: string): string;
  /** A function's whole definition. Needed only by targets with `calls`, as is `unpack`. */
  define?(callee: PureFunction, body: string[], results: string[]): string[];
  /** Declares `locals` from the text of a call that has several results. */
  unpack?(locals: readonly Local[], call: string, callee: PureFunction): string[];
  /** Needed only by targets with `fragments`. `index` is that of a load or store. */
  fragment?(statement: FragmentStep, index: string): string[];
  /** The line that asks to unroll a loop, or `"by copying"` to have the printer do it. */
  readonly unroll?: ((count: number) => string) | "by copying";
}

const C_OPERATORS: Patterns = {
  add: "$0 + $1",
  sub: "$0 - $1",
  mul: "$0 * $1",
  div: "$0 / $1",
  rem: "$0 % $1",
  neg: "-$0",
  eq: "$0 == $1",
  ne: "$0 != $1",
  lt: "$0 < $1",
  le: "$0 <= $1",
  and: "$0 & $1",
  or: "$0 | $1",
  xor: "$0 ^ $1",
  not: "~$0",
  shl: "$0 << $1",
  shr: "$0 >> $1",
  select: "$0 ? $1 : $2",
  "and:bool": "$0 && $1",
  "or:bool": "$0 || $1",
  "not:bool": "!$0",
};

/** Indents lines of source by one level. */
export const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

/** `text` in parentheses, unless it is a name, a literal or a call and so needs none. */
export function grouped(text: string): string {
  let depth = 0;
  for (const character of text) {
    if (character === "(") depth++;
    else if (character === ")") depth--;
    else if (depth === 0 && character === " ") return `(${text})`;
  }
  return /^[-~!(]/.test(text) ? `(${text})` : text;
}

type For = Extract<Statement<Extension>, { kind: "for" }>;

function tripCount({ start, stop, step }: For): number | undefined {
  if (start.kind !== "constant" || stop.kind !== "constant" || step.kind !== "constant")
    return undefined;
  return Math.ceil((Number(stop.value) - Number(start.value)) / Number(step.value));
}

/** Prints a kernel's statements and expressions in a dialect. */
export class Printer {
  readonly #operators: Patterns;

  constructor(readonly dialect: Dialect) {
    this.#operators = { ...C_OPERATORS, ...dialect.operators };
  }

  expression(expression: Expression): string {
    switch (expression.kind) {
      case "constant":
        return this.dialect.constant(expression);
      case "parameter":
        return this.dialect.parameter(expression);
      case "builtin":
        return this.dialect.builtin(expression);
      case "local":
        return expression.name;
      case "operation":
        return this.#operation(expression);
    }
  }

  block(block: Block<Extension>): string[] {
    return block.flatMap((statement) => this.#statement(statement));
  }

  /** The definitions of the functions that a block calls, to stand before it. */
  functions(block: Block<Extension>): string[] {
    return functionsOf(block).flatMap((callee) => {
      if (!this.dialect.define) throw new TypeError("A target with calls must define functions.");
      const results = callee.results.map((result) => this.expression(result));
      return [...this.dialect.define(callee, this.block(callee.body), results), ""];
    });
  }

  /** A whole file: `lines`, after the helpers that the `generated` ones among them need. */
  file(lines: readonly string[], generated = lines): string {
    const text = generated.join("\n");
    // A helper may use only those before it in the table.
    const helpers = Object.entries(this.dialect.helpers).reduceRight(
      (later, [name, helper]) =>
        new RegExp(`\\b${name}\\b`).test(later + text) ? `${helper}\n\n${later}` : later,
      "",
    );
    return `${helpers}${lines.join("\n")}\n`;
  }

  #operation(operation: Operation): string {
    const { operator, operands } = operation;
    const pattern =
      this.#operators[`${operator}:${operands[operands.length - 1].type}`] ??
      this.#operators[operator] ??
      `${operator}(${operands.map((_, i) => `$${i}`).join(", ")})`;
    const text = typeof pattern === "string" ? pattern : pattern(operation);
    const printed = operands.map((operand) => this.expression(operand));
    return text.replace(/\$(\d)/g, (_, digit: string, at: number) => {
      const isArgument = /(\(|, )$/.test(text.slice(0, at)) && /^[,)]/.test(text.slice(at + 2));
      return isArgument ? printed[Number(digit)] : grouped(printed[Number(digit)]);
    });
  }

  #for(loop: For): string[] {
    const { dialect } = this;
    const { name } = loop.local;
    const [start, stop, step] = [loop.start, loop.stop, loop.step].map((x) => this.expression(x));
    const counter = dialect.declare({ ...loop.local, isMutable: true }, start);
    const body = indent(this.block(loop.body));
    const plain = (first: string): string[] => [
      `for (${first}; ${name} < ${stop}; ${name} += ${step}) {`,
      ...body,
      "}",
    ];
    if (loop.unroll === 1 || !dialect.unroll) return plain(counter);
    if (dialect.unroll !== "by copying") return [dialect.unroll(loop.unroll), ...plain(counter)];
    if (loop.body.some(breaksOut)) return plain(counter);

    const copies = range(loop.unroll).flatMap(() => ["{", ...body, "}", `${name} += ${step};`]);
    const fits = `${name} + ${grouped(step)} * ${loop.unroll - 1} < ${stop}`;
    const unrolled =
      tripCount(loop) === loop.unroll
        ? copies
        : [`while (${fits}) {`, ...indent(copies), "}", ...plain("")];
    return ["{", ...indent([`${counter};`, ...unrolled]), "}"];
  }

  #statement(s: Statement<Extension>): string[] {
    const { dialect } = this;
    const print = (expression: Expression): string => this.expression(expression);
    const nested = (block: Block<Extension>): string[] => indent(this.block(block));
    switch (s.kind) {
      case "let":
        return [`${dialect.declare(s.local, print(s.value))};`];
      case "assign":
        return [`${s.local.name} = ${print(s.value)};`];
      case "load":
        return dialect.load(s, print(s.index));
      case "store":
        return dialect.store(s, print(s.index), s.values.map(print));
      case "atomic": {
        const operands = (s.expected ? [s.expected, s.value] : [s.value]).map(print);
        return [`${dialect.declare(s.local, dialect.atomic(s, print(s.index), operands))};`];
      }
      case "shuffle":
        if (!dialect.shuffle) throw new TypeError("A target with subgroups must print shuffles.");
        return [`${dialect.declare(s.local, dialect.shuffle(s, print(s.value)))};`];
      case "call": {
        const call = `${s.callee.name}(${s.operands.map(print).join(", ")})`;
        if (s.locals.length === 1) return [`${dialect.declare(s.locals[0], call)};`];
        if (!dialect.unpack) throw new TypeError("A target with calls must unpack their results.");
        return dialect.unpack(s.locals, call, s.callee);
      }
      case "fragment":
        if (!dialect.fragment) throw new TypeError("A target with fragments must print them.");
        return dialect.fragment(s, "index" in s ? print(s.index) : "");
      case "if": {
        const otherwise = s.otherwise.length > 0 ? ["} else {", ...nested(s.otherwise)] : [];
        return [`if (${print(s.condition)}) {`, ...nested(s.body), ...otherwise, "}"];
      }
      case "for":
        return this.#for(s);
      case "loop":
        return ["for (;;) {", ...nested(s.body), "}"];
      case "break":
        return ["break;"];
      case "barrier":
        return [s.ordersBuffers ? (dialect.bufferBarrier ?? dialect.barrier) : dialect.barrier];
    }
  }
}

/** The constants by which a raw kernel knows the size of its groups. */
export const groupConstants = ({
  groupSize,
  groupShape: [x, y, z],
}: Kernel<Extension>): [string, number][] =>
  Object.entries({ GROUP_SIZE: groupSize, GROUP_SIZE_X: x, GROUP_SIZE_Y: y, GROUP_SIZE_Z: z });

/** A finite float in decimal, with a point or an exponent, and enough digits to come back exact. */
export function floatLiteral(value: number, isSingle: boolean): string {
  const exact = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  const shortest = isSingle ? exact.find((x) => Math.fround(x) === value) : value;
  const text = Object.is(value, -0) ? "-0" : String(shortest);
  return /[.e]/.test(text) ? text : `${text}.0`;
}

/** The bits of a float32, for the constants that have no literal. */
export const floatBits = (value: number): string =>
  `0x${new Uint32Array(Float32Array.of(value).buffer)[0].toString(16)}u`;
