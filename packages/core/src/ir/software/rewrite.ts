// Traces a finished kernel again, with each float64 as the uint64 of its bits. Nothing before it need know.
import { UnsupportedError } from "../../errors.js";
import { tracing } from "../builder.js";
import { constant, partTypes } from "../machine.js";
import type {
  Block,
  CellType,
  Expression,
  Extension,
  Kernel,
  Local,
  MachineType,
} from "../nodes.js";
import type { Memory, Parameter, PureFunction, Statement, StatementOf, Target } from "../nodes.js";
import { pure } from "../pure.js";
import { trace } from "../trace.js";
import { Value } from "../value.js";
import { expressionsOf, flatten, functionsOf, localsWritten } from "../walk.js";
import { computeInSoftware } from "./operators.js";
import { withSharedCalls } from "./sharing.js";

const isDouble = ({ type }: Expression): boolean => type === "float64";

const involvesDouble = (x: Expression): boolean =>
  isDouble(x) || (x.kind === "operation" && x.operands.some(involvesDouble));

const hasDoubles = (block: Block<Extension>): boolean =>
  [block, ...functionsOf(block).map(({ body }) => body)]
    .flatMap(flatten)
    .some((s) => [...expressionsOf(s), ...localsWritten(s)].some(involvesDouble));

const typesFor = (type: MachineType): MachineType[] =>
  type === "float64" ? partTypes("uint64") : [type];

const valueOf = ({ type }: Expression, parts: readonly Expression[]): Value =>
  new Value(type === "float64" ? "uint64" : type, parts);

const stemOf = ({ name }: { name: string }): string => name.replace(/_\d+$/, "");

const functions = new WeakMap<PureFunction, (...operands: Value[]) => Value[]>();

function rewritten(callee: PureFunction): (...operands: Value[]) => Value[] {
  const formula = (...operands: Value[]): Value[] => {
    const rewriter = new Rewriter();
    callee.parameters.forEach((local, i) => rewriter.parts.set(local, operands[i].parts));
    rewriter.statements(callee.body);
    return callee.results.map((result) => rewriter.value(result));
  };
  const known = functions.get(callee) ?? pure(callee.name, formula);
  functions.set(callee, known);
  return known;
}

class Rewriter {
  /** What stands for each local and parameter, and for each memory. */
  readonly parts = new Map<Expression, readonly Expression[]>();
  readonly #memories = new Map<Memory, Memory>();
  readonly #emitter = trace().emitter;

  kernel(kernel: Kernel): Kernel {
    const emitter = this.#emitter;
    const cellsOf = ({ cell }: Memory): CellType[] =>
      cell === "float64" ? (typesFor(cell) as CellType[]) : [cell];
    for (const own of kernel.buffers)
      this.#memories.set(own, emitter.buffer(stemOf(own), cellsOf(own)[0]));
    for (const own of kernel.shared)
      this.#memories.set(
        own,
        emitter.shared(stemOf(own), cellsOf(own)[0], own.length * cellsOf(own).length),
      );
    for (const own of kernel.parameters) {
      // Words need less alignment, but must stay where the launch puts them.
      if (isDouble(own) && emitter.argumentBytes < own.byteOffset)
        emitter.parameter("padding", "uint32");
      this.parts.set(
        own,
        typesFor(own.type).map((type) => emitter.parameter(stemOf(own), type as Parameter["type"])),
      );
    }
    this.statements(kernel.body);
    const { name, groupSize, residentGroups } = kernel;
    const { body, ...rest } = emitter.finish(name, groupSize);
    return { ...rest, name, residentGroups, body: withSharedCalls(body) as Block };
  }

  statements(block: Block<Extension>): void {
    for (const statement of block) this.#statement(statement);
  }

  /** Its parts are no variables, so the emitter may take equal steps on them for one. */
  value(x: Expression): Value {
    const isSettled = (part: Expression): boolean =>
      part.kind !== "operation" && !(part.kind === "local" && part.isMutable);
    return valueOf(
      x,
      this.#partsOf(x).map((part) => (isSettled(part) ? part : this.#emitter.bind("t", part))),
    );
  }

  #partsOf(x: Expression): readonly Expression[] {
    if (x.kind === "constant" && isDouble(x))
      return constant(new BigUint64Array(Float64Array.of(Number(x.value)).buffer)[0], "uint64")
        .parts;
    if (x.kind !== "operation") return this.parts.get(x) ?? [x];
    if (![x, ...x.operands].some(isDouble))
      return [{ ...x, operands: x.operands.flatMap((own) => this.#partsOf(own)) }];
    return computeInSoftware(
      x,
      x.operands.map((operand) => this.value(operand)),
    ).parts;
  }

  #declare(local: Local): Local[] {
    const locals = typesFor(local.type).map((type) =>
      this.#emitter.local(stemOf(local), type, local.isMutable),
    );
    this.parts.set(local, locals);
    return locals;
  }

  #place(
    { memory, index }: StatementOf<"load" | "store" | "atomic">,
    part = 0,
  ): { memory: Memory; index: Expression } {
    const span = memory.cell === "float64" ? typesFor(memory.cell).length : 1;
    const at = new Value(index.type, this.value(index).parts, true).mul(span).add(part);
    return { memory: this.#memories.get(memory) as Memory, index: at.parts[0] };
  }

  #statement(s: Statement<Extension>): void {
    const emitter = this.#emitter;
    const one = (x: Expression): Expression => this.#partsOf(x)[0];
    const block = (body: Block<Extension>, ...given: Local[]): Block<Extension> =>
      emitter.block(() => this.statements(body), ...given);
    switch (s.kind) {
      case "let": {
        const { local } = s;
        const parts = this.#partsOf(s.value).map((part) =>
          emitter.bind(stemOf(local), part, local.isMutable),
        );
        return void this.parts.set(local, parts);
      }
      case "shuffle": {
        const parts = this.#partsOf(s.value);
        return this.#declare(s.local).forEach((local, i) =>
          emitter.push({ ...s, local, value: parts[i] }),
        );
      }
      case "assign":
        return this.value(s.value).parts.forEach((part, i) =>
          emitter.assign(this.parts.get(s.local)?.[i] as Local, part),
        );
      case "load": {
        const locals = s.locals.flatMap((local) => this.#declare(local));
        // A load that the group makes as one takes a single cell.
        const runs = s.isUniform ? locals.map((local) => [local]) : [locals];
        return runs.forEach((own, i) => emitter.push({ ...s, ...this.#place(s, i), locals: own }));
      }
      case "store":
        return emitter.push({
          ...s,
          ...this.#place(s),
          values: s.values.flatMap((x) => this.#partsOf(x)),
        });
      case "atomic": {
        const operands = {
          ...this.#place(s),
          value: one(s.value),
          expected: s.expected && one(s.expected),
        };
        return emitter.push({ ...s, ...operands, local: this.#declare(s.local)[0] });
      }
      case "call": {
        const results = rewritten(s.callee)(...s.operands.map((x) => this.value(x)));
        return s.locals.forEach((local, i) => this.parts.set(local, results[i].parts));
      }
      case "if":
        return emitter.push({
          ...s,
          condition: one(s.condition),
          body: block(s.body),
          otherwise: block(s.otherwise),
        });
      case "for": {
        const [[start, stop, step], [local]] = [
          [s.start, s.stop, s.step].map(one),
          this.#declare(s.local),
        ];
        // Each operation is long enough as it is.
        return emitter.push({
          ...s,
          local,
          start,
          stop,
          step,
          unroll: 1,
          body: block(s.body, local),
        });
      }
      case "loop":
        return emitter.push({ ...s, body: block(s.body) });
      case "fragment":
        return emitter.push(
          "index" in s
            ? { ...s, index: one(s.index), shared: this.#memories.get(s.shared) as typeof s.shared }
            : s,
        );
      default:
        return emitter.push(s);
    }
  }
}

/** The kernel as `target`, which has no float64, can run it. */
export function withoutDoubles(operation: string, kernel: Kernel, target: Target): Kernel {
  const isStored = [...kernel.buffers, ...kernel.shared].some(({ cell }) => cell === "float64");
  if (!isStored && !kernel.parameters.some(isDouble) && !hasDoubles(kernel.body)) return kernel;
  if (!kernel.verbatim) return tracing(operation, target, () => new Rewriter().kernel(kernel));
  // Raw text is printed as it is, and its printer knows which arrays its language can declare.
  if (!kernel.parameters.some(isDouble)) return kernel;
  throw new UnsupportedError(
    `${operation}: a raw kernel cannot take a float64 that is done in software. Write it with kernel.`,
  );
}
