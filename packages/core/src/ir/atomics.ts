// Atomic updates of one element, by the target's own operation or else by compare-exchange.
import { isFloat, isInteger, itemSize, type DType } from "../dtype/dtypes.js";
import { DTypeError, UnsupportedError } from "../errors.js";
import { repeat, variable, when } from "./control.js";
import { raw } from "./machine.js";
import type { AtomicOperator, Memory } from "./nodes.js";
import { trace } from "./trace.js";
import { Value } from "./value.js";

/** Where an element lies. `guess` loads it plainly, so it may be out of date. */
export interface Cell {
  readonly memory: Memory;
  readonly index: Value;
  readonly guess: () => Value;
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

function bitsOf(x: Value): Value {
  if (x.dtype === "float32") return raw("bitcast", "uint32", x);
  if (x.dtype !== "float64") return x.astype("uint64");
  const word = (half: "lowWord" | "highWord"): Value => raw(half, "uint32", x).astype("uint64");
  return word("highWord").shl(32).or(word("lowWord"));
}

function fromBits(bits: Value, dtype: DType): Value {
  if (dtype === "float32") return raw("bitcast", dtype, bits);
  if (dtype !== "float64") return bits.astype(dtype);
  return raw("fromWords", dtype, bits.astype("uint32"), bits.shr(32).astype("uint32"));
}

/** Comparing bits, not numbers, lets the loop end on a NaN. */
function retrying({ memory, index, guess }: Cell, change: (old: Value) => Value): Value {
  const first = guess();
  const seen = variable(bitsOf(first), "seen");
  repeat((exit) => {
    const expected = seen.get();
    const next = bitsOf(change(fromBits(expected, first.dtype)));
    const found = updateCell("compareExchange", memory, index, next, expected);
    when(found.eq(expected), exit);
    seen.set(found);
  });
  return fromBits(seen.get(), first.dtype);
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
      updateCell(operator, memory, index, bitsOf(operand), expected && bitsOf(expected)),
      dtype,
    );
  if (operator === "compareExchange") return onBits();
  const isBlindToType =
    operator === "exchange" || (isInteger(dtype) && operator !== "min" && operator !== "max");
  if (isBlindToType && has(operator, word)) return onBits();
  return retrying(cell, (old) => (operator === "exchange" ? operand : old[operator](operand)));
}
