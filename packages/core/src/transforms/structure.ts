// What goes into and out of a traced function: arrays and fixed values, in lists, plain objects and containers.
import { isPlainObject } from "../api/arguments.js";
import { DISPOSE, INTERNALS } from "../api/array.js";
import { CONTAINER, isContainer } from "../api/container.js";
import { DeviceArray } from "../device/array.js";
import { ArgumentError } from "../errors.js";
import { CompiledKernel } from "../kernels/custom/compiled.js";
import { PhiloxGenerator } from "../ops/random/generator.js";

type Role = "take" | "return";

/** Far more than a model's parameters nest. A list may even hold itself. */
const DEEPEST = 64;

const [LIST, RECORD, CONTAINED, END, NEGATIVE_ZERO] = ["[", "{", "<", "end", "-0"].map((name) =>
  Symbol(name),
);

/** What a symbol holds would be lost, but an argument may have a way to dispose of its arrays. */
const isRecord = (value: object, role: Role): value is Record<string, unknown> =>
  isPlainObject(value) &&
  Object.getOwnPropertySymbols(value).every((key) => role === "take" && key === DISPOSE);

const kindOf = (value: object): string =>
  isPlainObject(value)
    ? "an object with symbols for keys"
    : `an instance of ${value.constructor?.name || "a class"}`;

/** Nothing about these that a trace depends on can change. */
const isKnownByIdentity = (value: object): boolean =>
  INTERNALS in value || value instanceof PhiloxGenerator || value instanceof CompiledKernel;

/**
 * Adds to `tokens` the arrays in a value, and all else that there is to it. Two values that give the
 * same tokens are interchangeable. `role` says which they are, for errors.
 */
export function tokenize(
  name: string,
  role: Role,
  value: unknown,
  tokens: unknown[],
  depth = 0,
): unknown[] {
  if (typeof value !== "object" || value === null || value instanceof DeviceArray) {
    tokens.push(Object.is(value, -0) ? NEGATIVE_ZERO : value);
  } else if (depth > DEEPEST) {
    throw new ArgumentError(
      `${name}: a jitted function cannot ${role} what nests over ${DEEPEST} deep, or holds itself.`,
    );
  } else if (isContainer(value)) {
    tokens.push(CONTAINED, Object.getPrototypeOf(value));
    tokenize(name, role, value[CONTAINER]().parts, tokens, depth + 1);
  } else if (Array.isArray(value)) {
    tokens.push(LIST);
    for (let i = 0; i < value.length; i++) tokenize(name, role, value[i], tokens, depth + 1);
    tokens.push(END);
  } else if (isRecord(value, role)) {
    tokens.push(RECORD);
    for (const key of Object.keys(value)) {
      tokens.push(key);
      tokenize(name, role, value[key], tokens, depth + 1);
    }
    tokens.push(END);
  } else if (role === "take" && isKnownByIdentity(value)) {
    tokens.push(value);
  } else {
    throw new ArgumentError(
      `${name}: a jitted function cannot ${role} ${kindOf(value)}, whose contents it cannot see. Use ` +
        `arrays and primitives, in lists, plain objects, or objects with a CONTAINER method.`,
    );
  }
  return tokens;
}

export function tokenizeArguments(name: string, args: readonly unknown[]): unknown[] {
  const tokens: unknown[] = [];
  for (const arg of args) tokenize(name, "take", arg, tokens);
  return tokens;
}

export const areSame = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, i) => Object.is(item, b[i]));

/** A copy of a value that `tokenize` has accepted, with each array replaced. */
export function mapArrays(value: unknown, map: (array: DeviceArray) => DeviceArray): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof DeviceArray) return map(value as DeviceArray);
  if (isContainer(value)) {
    const contents = value[CONTAINER]();
    return contents.rebuild(mapArrays(contents.parts, map));
  }
  if (Array.isArray(value)) return Array.from(value, (item) => mapArrays(item, map));
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapArrays(item, map)]),
  );
}

export const isArray = (token: unknown): token is DeviceArray => token instanceof DeviceArray;
