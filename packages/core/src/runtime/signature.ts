// What a launch's program is specialised on, and nothing that it is not.
import { isPlainObject } from "../api/arguments.js";
import { FaultLogArgument, Positions, ScalarArgument, structureOf } from "../api/launch.js";
import type { IndexDType } from "../ir/builder.js";
import { extent } from "../layout/overlap.js";
import { sizeOf } from "../layout/shape.js";
import { ArrayHandle } from "./memory.js";

/** An argument whose numbers reach the kernel at run time. */
export type Leaf = ArrayHandle | ScalarArgument | Positions | FaultLogArgument | number;

const isLeaf = (value: unknown): value is Leaf =>
  typeof value === "number" ||
  value instanceof ArrayHandle ||
  value instanceof ScalarArgument ||
  value instanceof Positions ||
  value instanceof FaultLogArgument;

/** A copy of `args` with each leaf replaced, in a fixed order. `name` is the nearest key. */
export function mapLeaves(
  args: unknown,
  map: (leaf: Leaf, name: string) => unknown,
  name = "x",
): unknown {
  if (isLeaf(args)) return map(args, name);
  if (Array.isArray(args)) return args.map((item) => mapLeaves(item, map, name));
  if (!isPlainObject(args)) return args;
  return Object.fromEntries(
    Object.entries(args).map(([key, item]) => [key, mapLeaves(item, map, key)]),
  );
}

export function leavesIn(args: unknown): Leaf[] {
  if (isLeaf(args)) return [args];
  const items = Array.isArray(args) ? args : isPlainObject(args) ? Object.values(args) : [];
  return items.flatMap(leavesIn);
}

/**
 * Text that is equal for equal plain data. Functions and class instances go into `identities`. This is
 * much of the time to plan for a new shape, hence the plain loops.
 */
export function describe(
  value: unknown,
  identities: object[] = [],
  ofLeaf?: (leaf: Leaf) => string,
): string {
  if (ofLeaf && isLeaf(value)) return ofLeaf(value);
  if (typeof value === "string") return `${value.length}"${value}`;
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : String(value);
  if (typeof value === "bigint") return `${value}n`;
  if (value === null || (typeof value !== "object" && typeof value !== "function"))
    return String(value);
  let text = "";
  if (Array.isArray(value)) {
    for (const item of value) text += `${describe(item, identities, ofLeaf)},`;
    return `[${text}]`;
  }
  if (isPlainObject(value)) {
    for (const key in value) text += `${key}:${describe(value[key], identities, ofLeaf)},`;
    return `{${text}}`;
  }
  const structure = structureOf(value);
  if (structure) return `(${describe(structure, identities)})`;
  identities.push(value);
  return "#";
}

/** The largest magnitude that a leaf brings into a kernel's index arithmetic. */
function reachOf(leaf: Leaf): number {
  if (typeof leaf === "number") return Math.abs(leaf);
  if (leaf instanceof ArrayHandle) return Math.max(leaf.allocation.length, leaf.form.size);
  if (!(leaf instanceof Positions)) return 0;
  return Math.max(sizeOf(leaf.layout.shape), ...extent(leaf.layout).map(Math.abs));
}

export interface Signature {
  readonly leaves: readonly Leaf[];
  readonly indexDType: IndexDType;
  /** The arguments as `describe` gives them, with of each leaf only what programs are specialised on. */
  readonly text: string;
  readonly identities: readonly object[];
}

export function signatureOf(args: unknown, threads: number, narrowIndexLimit: number): Signature {
  const leaves: Leaf[] = [];
  const identities: object[] = [];
  const text = describe(args, identities, (leaf) => {
    leaves.push(leaf);
    if (typeof leaf === "number") return "n";
    if (leaf instanceof ArrayHandle) {
      const alias = leaves.findIndex(
        (l) => l instanceof ArrayHandle && l.allocation === leaf.allocation,
      );
      return `${leaf.form.dtype} ${leaf.form.shape.length} ${alias}`;
    }
    if (leaf instanceof Positions) return `positions ${leaf.layout.shape.length}`;
    return leaf instanceof ScalarArgument ? typeof leaf.value : "log";
  });
  const isWide = threads > narrowIndexLimit || leaves.some((l) => reachOf(l) > narrowIndexLimit);
  return { leaves, indexDType: isWide ? "int64" : "int32", text, identities };
}
