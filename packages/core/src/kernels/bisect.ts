import { repeat, variable, when } from "../ir/control.js";
import { asIndex } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";

/** The first index from `start` at which `isBefore` stops holding, or `stop` if it never does. */
export function bisect(start: Value, stop: Value, isBefore: (index: Value) => Value): Value {
  const [low, high] = [variable(start, "low"), variable(stop, "high")];
  repeat((exit) => {
    const [from, to] = [asIndex(low.get(), stop), asIndex(high.get(), stop)];
    when(from.ge(to), exit);
    const middle = from.add(to.sub(from).shr(1));
    const goesUp = isBefore(middle);
    low.set(goesUp.select(middle.add(1), from));
    high.set(goesUp.select(to, middle));
  });
  return asIndex(low.get(), stop);
}
