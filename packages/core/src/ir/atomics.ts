// Atomic updates of one element, by the target's own operation or else by compare-exchange.
import { isFloat, isInteger, itemSize, type DType } from "../dtype/dtypes.js";
import { DTypeError, UnsupportedError } from "../errors.js";
import { repeat, variable, when } from "./control.js";
import { constant } from "./machine.js";
import { bitsOfFloat, floatOfBits } from "./maths/bits.js";
import type { AtomicOperator, Memory } from "./nodes.js";
import { trace } from "./trace.js";
import { Value } from "./value.js";

/** Where an element lies. */
export interface Cell {
  readonly memory: Memory;
  readonly index: Value;
}

const FLOAT_OPERATORS: readonly AtomicOperator[] = ["add", "min", "max", "exchange"];

/** One atomic statement, with no lowering. */
export function updateCell(
  operator: AtomicOperator,
  memory: Memory,
  index: Value,
  operand: Value,
  expected?: Value,
): Value {
  const { emitter } = trace();
  const [[at], [value]] = [index.parts, operand.parts];
  const local = emitter.local("old", value.type);
  emitter.push({
    kind: "atomic",
    local,
    operator,
    memory,
    index: at,
    value,
    expected: expected?.parts[0],
  });
  return new Value(local.type, [local]);
}

const has = (operator: AtomicOperator, dtype: DType): boolean =>
  dtype === "int32" ||
  dtype === "uint32" ||
  (trace().emitter.target.atomics ?? []).some((own) => own === `${operator}:${dtype}`);

const toBits = (x: Value): Value => (isFloat(x.dtype) ? bitsOfFloat(x) : x.astype("uint64"));

const fromBits = (bits: Value, dtype: DType): Value =>
  isFloat(dtype) ? floatOfBits(bits) : bits.astype(dtype);

/** Comparing bits, not numbers, lets the loop end on a NaN. */
function retrying({ memory, index }: Cell, dtype: DType, change: (old: Value) => Value): Value {
  // A plain load would race with other threads, so the first exchange finds out what is there.
  const seen = variable(toBits(constant(0, dtype)), "seen");
  repeat((exit) => {
    const expected = seen.get();
    const next = toBits(change(fromBits(expected, dtype)));
    const found = updateCell("compareExchange", memory, index, next, expected);
    when(found.eq(expected), exit);
    seen.set(found);
  });
  return fromBits(seen.get(), dtype);
}

/** Updates an element of `operand`'s dtype, and gives what it held. */
export function updateAtomically(
  operator: AtomicOperator,
  cell: Cell,
  operand: Value,
  expected?: Value,
): Value {
  const { operation } = trace().emitter;
  const { dtype } = operand;
  const { memory, index } = cell;
  const takesFloats = FLOAT_OPERATORS.includes(operator);
  if (itemSize(dtype) < 4 || !(isInteger(dtype) || (takesFloats && isFloat(dtype)))) {
    throw new DTypeError(
      `${operation}: there is no atomic ${operator} of ${dtype}. ` +
        `Use an array of ${takesFloats ? "floats or " : ""}integers of 32 or 64 bits.`,
    );
  }
  if (has(operator, dtype)) return updateCell(operator, memory, index, operand, expected);

  const word = itemSize(dtype) === 4 ? "uint32" : "uint64";
  if (!has("compareExchange", word)) {
    throw new UnsupportedError(
      `${operation}: this device has no atomic ${operator} of ${dtype}. ` +
        `Use a dtype of 32 bits, or another backend.`,
    );
  }
  const onBits = (): Value =>
    fromBits(
      updateCell(operator, memory, index, toBits(operand), expected && toBits(expected)),
      dtype,
    );
  if (operator === "compareExchange") return onBits();
  const isBlindToType =
    operator === "exchange" || (isInteger(dtype) && operator !== "min" && operator !== "max");
  if (isBlindToType && has(operator, word)) return onBits();
  return retrying(cell, dtype, (old) =>
    operator === "exchange" ? operand : old[operator](operand),
  );
}
