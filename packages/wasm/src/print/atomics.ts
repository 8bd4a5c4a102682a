// Atomic updates, a lane at a time. A group's shared memory is one worker's alone, and needs no lock.
import type { StatementOf, Target } from "@gpuarray/core/backend";
import { LANES } from "./lanes.js";
import { addressOf } from "./memory.js";
import { operation, type Values } from "./values.js";
import { get, scalarType, shapeOf } from "./writer.js";

type Atomic = StatementOf<"atomic">;

/** Core does the rest by exchanging bits, but has no 64-bit integers here to do these with. */
export const ATOMICS: Target["atomics"] = (["add", "min", "max", "exchange"] as const).flatMap(
  (operator) => [`${operator}:float32`, `${operator}:float64`] as const,
);

const INSTRUCTIONS: Partial<Record<Atomic["operator"], string>> = {
  add: "add",
  and: "and",
  or: "or",
  xor: "xor",
  exchange: "xchg",
  compareExchange: "cmpxchg",
};

/** Updates one cell, and gives what it held. */
function update(values: Values, s: Atomic, [index, value, expected]: readonly string[]): string {
  const { writer } = values;
  const { operator, memory, local } = s;
  const [type, address] = [scalarType(local.type), writer.pin(addressOf(memory, index), "i32")];
  const instruction = type === "i32" && memory.space === "buffer" && INSTRUCTIONS[operator];
  if (instruction) return `(i32.atomic.rmw.${instruction} ${address} ${expected ?? ""} ${value})`;

  const old = writer.temporary(type, `(${type}.load ${address})`);
  const next = (): string => {
    if (operator === "compareExchange")
      return `(select ${value} ${get(old)} (i32.eq ${get(old)} ${expected}))`;
    if (operator === "exchange") return value;
    return values.applied(operation(operator, local.type, local, local), [get(old), value]);
  };
  if (memory.space === "shared") {
    writer.line(`(${type}.store ${address} ${next()})`);
    return get(old);
  }
  const bits = type === "f64" ? "i64" : "i32";
  const asBits = (x: string): string => (type === bits ? x : `(${bits}.reinterpret_${type} ${x})`);
  const retry = writer.label("retry");
  writer.nest(`(loop ${retry}`, () => {
    writer.set(old, `(${type}.load ${address})`);
    const found = `(${bits}.atomic.rmw.cmpxchg ${address} ${asBits(get(old))} ${asBits(next())})`;
    writer.line(`(br_if ${retry} (${bits}.ne ${found} ${asBits(get(old))}))`);
  });
  return get(old);
}

export function printAtomic(values: Values, s: Atomic, mask: string | undefined): void {
  const { writer } = values;
  const { local } = s;
  const operands = [s.index, s.value, ...(s.expected ? [s.expected] : [])];
  if (values.lanes.patternOf(local)) {
    const scalars = operands.map((x) => writer.pin(values.scalar(x), scalarType(x.type)));
    return values.define(local, [update(values, s, scalars)]);
  }
  const each = operands.map((x) => values.eachLane(x));
  const slots = values.declare(local);
  for (const lane of LANES) {
    const [slot, place] = slots.length > 1 ? [slots[lane >> 1], lane % 2] : [slots[0], lane];
    const act = (): void =>
      writer.scoped(() => {
        const old = update(
          values,
          s,
          each.map((own) => own[lane]),
        );
        writer.set(slot, `(${shapeOf(local.type)}.replace_lane ${place} ${get(slot)} ${old})`);
      });
    if (mask) writer.nest(`(if (i32x4.extract_lane ${lane} ${mask}) (then`, act, "))");
    else act();
  }
}
