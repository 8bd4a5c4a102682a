// Arguments, cotangents and gradients, each of which may be arrays in lists, plain objects and containers.
import { isPlainObject } from "../../api/arguments.js";
import { isContainer, CONTAINER } from "../../api/container.js";
import type { DeviceArray } from "../../device/array.js";
import { isFloat } from "../../dtype/dtypes.js";
import { DTypeError, ShapeError, ArgumentError, show } from "../../errors.js";
import { sameShape } from "../../layout/shape.js";
import { isArray } from "../structure.js";

interface Item {
  readonly value: unknown;
  /** How to reach it, such as `.layers[0]`. */
  readonly path: string;
  /** A container's integers and numbers are fixed parts, such as indices and a shape. */
  readonly isContained: boolean;
}

/** What a structure holds, one level down, or nothing if it is none. */
function childrenOf(value: unknown): [key: string, value: unknown][] | undefined {
  if (typeof value !== "object" || value === null || isArray(value)) return undefined;
  if (isContainer(value)) return [["", value[CONTAINER]().parts]];
  if (Array.isArray(value)) return Array.from(value, (item, i) => [`[${i}]`, item]);
  if (isPlainObject(value)) return Object.entries(value).map(([key, item]) => [`.${key}`, item]);
  return undefined;
}

/** The leaves of a structure, in the order in which `mapArrays` meets them. */
function itemsIn(value: unknown, path = "", isContained = false): Item[] {
  const inner = childrenOf(value)?.flatMap(([key, child]) =>
    itemsIn(child, path + key, isContained || key === ""),
  );
  return inner ?? [{ value, path, isContained }];
}

export const arraysOf = (structure: unknown): DeviceArray[] =>
  itemsIn(structure)
    .map(({ value }) => value)
    .filter(isArray);

/** Refuses an argument that is not all real floats, apart from the fixed parts of containers. */
export function checkDifferentiable(name: string, label: string, argument: unknown): void {
  const items = itemsIn(argument, label);
  for (const { value, path, isContained } of items) {
    if (
      isArray(value) &&
      !isFloat(value.dtype) &&
      !(isContained && !value.dtype.startsWith("complex"))
    ) {
      throw new DTypeError(
        `${name}: ${path} is ${value.dtype}, but only real floats have gradients. ` +
          `Convert it with astype, or pass it in an argument that is not differentiated.`,
      );
    }
    if (!isContained && (typeof value === "number" || typeof value === "bigint")) {
      throw new ArgumentError(
        `${name}: ${path} is the number ${show(value)}, which is a constant. Pass device.array(${value}) ` +
          `to get its gradient, or pass it in an argument that is not differentiated.`,
      );
    }
  }
  if (items.some(({ value }) => isArray(value) && isFloat(value.dtype))) return;
  throw new ArgumentError(
    `${name}: ${label} holds no array of floats to differentiate, but is ${show(argument)}.`,
  );
}

/**
 * For each array of `model`, its counterpart in a structure like it. A `null` there stands for
 * zeros, and for all that the model has below it. Only what `isWanted` must be there.
 */
export function counterparts(
  name: string,
  [label, modelLabel]: readonly string[],
  given: unknown,
  model: unknown,
  isWanted: (x: DeviceArray) => boolean,
): (DeviceArray | undefined)[] {
  const match = (found: unknown, x: unknown, path: string): (DeviceArray | undefined)[] => {
    if (!isArray(x)) {
      const own = new Map(childrenOf(found));
      // A container's parts may be given bare.
      if (!own.has("")) own.set("", found);
      return (childrenOf(x) ?? []).flatMap(([key, child]) =>
        match(found === null ? null : own.get(key), child, path + key),
      );
    }
    if (found === null || !isWanted(x)) return [undefined];
    const fault = `${name}: ${label}${path} must be an array of real floats with the shape of ${modelLabel}${path}, ${show(x.shape)}, or null for zeros`;
    if (!isArray(found)) throw new ArgumentError(`${fault}, not ${show(found)}.`);
    if (!isFloat(found.dtype)) throw new DTypeError(`${fault}, not ${found.dtype}.`);
    if (!sameShape(found.shape, x.shape))
      throw new ShapeError(`${fault}, not ${show(found.shape)}.`);
    return [found];
  };
  return match(given, model, "");
}
