// One JavaScript thread stands in for a whole group, by a loop for each stretch. (Generators are far slower.)
import {
  indent,
  splitAtBarriers,
  type Call,
  type Expression,
  type Kernel,
  type Local,
  type KernelPiece,
  type Printer,
  type ThreadStretch,
} from "@gpuarray/core/backend";

/** The array that carries each thread's value of a local from one stretch to another. */
export const carrierOf = ({ name }: Local): string => `${name}_all`;

export class ThreadLoops {
  readonly carried: ReadonlySet<Local>;
  readonly lines: string[];

  constructor(
    private readonly printer: Printer,
    private readonly kernel: Kernel<Call>,
  ) {
    const { pieces, carried } = splitAtBarriers(kernel.body);
    this.carried = carried;
    this.lines = this.#pieces(pieces);
  }

  #pieces(pieces: readonly KernelPiece[]): string[] {
    return pieces.flatMap((piece) => this.#piece(piece));
  }

  #stretch({ body, inherits, leaves }: ThreadStretch): string[] {
    return [
      `for (let thread = 0; thread < ${this.kernel.groupSize}; thread++) {`,
      ...indent([
        ...inherits.map(
          (local) => `${this.printer.dialect.declare(local, `${carrierOf(local)}[thread]`)};`,
        ),
        ...this.printer.block(body),
        ...leaves.map((local) => `${carrierOf(local)}[thread] = ${local.name};`),
      ]),
      "}",
    ];
  }

  #piece(s: KernelPiece): string[] {
    if (s.kind === "stretch") return this.#stretch(s);
    if (s.kind === "break") return ["break;"];
    const print = (expression: Expression): string =>
      this.printer.expression(this.#ofFirstThread(expression));
    const body = indent(this.#pieces(s.body));
    if (s.kind === "if")
      return [
        `if (${print(s.condition)}) {`,
        ...body,
        "} else {",
        ...indent(this.#pieces(s.otherwise)),
        "}",
      ];
    if (s.kind === "loop") return ["for (;;) {", ...body, "}"];
    const { name } = s.local;
    return [
      `for (let ${name} = ${print(s.start)}; ${name} < ${print(s.stop)}; ${name} += ${print(s.step)}) {`,
      ...body,
      "}",
    ];
  }

  #ofFirstThread(expression: Expression): Expression {
    if (expression.kind === "operation") {
      return {
        ...expression,
        operands: expression.operands.map((operand) => this.#ofFirstThread(operand)),
      };
    }
    const isCarried = expression.kind === "local" && this.carried.has(expression);
    return isCarried ? { ...expression, name: `${carrierOf(expression)}[0]` } : expression;
  }
}
