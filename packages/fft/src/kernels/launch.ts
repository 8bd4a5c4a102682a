// From a pass to the kernel and the arguments that do it.
import { kernel } from "@gpuarray/core";
import type { DType, GpuArray, KernelArray, KernelBuilder } from "@gpuarray/core";
import type { KernelDefinition, KernelInput, Value } from "@gpuarray/core";
import { partOf, spectralOf } from "../dtypes.js";
import { lookupIn, type Lookup, type Table } from "./lookup.js";
import { tracePass, type Filter } from "./pass.js";
import type { Line, Roles, Rule, Step } from "./steps.js";
import type { Tile } from "./tile.js";

/** An array whose lines lie along the middle axis of three. */
export interface Lines {
  readonly dtype: DType;
  readonly shape: readonly number[];
}

/**
 * A transform that is too long for a tile takes several passes. Those are the stages of Stockham's
 * method again, each with a tile's line for a butterfly.
 */
export interface Pass {
  readonly input: Lines;
  /** It takes as many of the results as it has room for. */
  readonly output: Lines;
  /** Whether the output is the input. Each group must load all of its lines before a barrier. */
  readonly isInPlace: boolean;
  /** Whether `before` gives zeros for the second half of each line, so that it need not be asked. */
  readonly isHalfZero: boolean;
  readonly tile: Tile;
  readonly twiddles: Table;
  /** How many lines each transform has in this pass. */
  readonly count: number;
  /** After a first pass: the length of the transforms so far, and the roots of that after this one. */
  readonly earlier?: { readonly span: number; readonly roots: Table };
  readonly before: readonly Step[];
  /** For a tile of two rounds, whose second is the first pass of a new transform. None may gather. */
  readonly between: readonly Step[];
  /** These may gather only if `count` is 1, and the tile gathers. */
  readonly after: readonly Step[];
}

/** All that a program depends on. */
interface Kind {
  readonly from: DType;
  readonly to: DType;
  readonly tile: Tile;
  readonly isInPlace: boolean;
  readonly isHalfZero: boolean;
  readonly isCut: boolean;
  /** Of the arguments other than the input and output. A step's have its place after their names. */
  readonly roles: Roles;
  readonly splitTables: readonly string[];
  /** Each distinct step's. The three lists hold places among these. */
  readonly rules: readonly Rule[];
  readonly before: readonly number[];
  readonly between: readonly number[];
  readonly after: readonly number[];
}

function trace(k: KernelBuilder, kind: Kind, args: Record<string, unknown>): void {
  const table = (name: string): Lookup =>
    lookupIn(k, args[name] as KernelInput, kind.splitTables.includes(name));
  const apply = (line: Line, s: number): Line => {
    const rule = kind.rules[s];
    const own = Object.entries(rule.roles).map(
      ([name, role]) => [name, role === "table" ? table(name + s) : args[name + s]] as const,
    );
    return (i) => rule.apply(line, i, Object.fromEntries(own) as never);
  };
  const filterOf =
    (places: readonly number[]): Filter =>
    (line) =>
      places.reduce(apply, line);
  const [width, count, span] = [args.width, args.count, args.span] as (Value | undefined)[];
  tracePass(k, {
    ...kind,
    geometry: {
      x: (args.x ?? args.out) as KernelInput,
      out: args.out as KernelArray,
      width,
      count,
      span,
    },
    twiddles: table("twiddles"),
    roots: span && table("roots"),
    before: filterOf(kind.before),
    between: filterOf(kind.between),
    after: filterOf(kind.after),
  });
}

const definitions = new Map<string, KernelDefinition>();

function definitionOf(kind: Kind): KernelDefinition {
  const { from, to, tile, roles, rules } = kind;
  const key = JSON.stringify({ ...kind, rules: rules.map(({ name }) => name) });
  const paramFor = {
    integer: "int32",
    real: partOf(from),
    table: { dtype: spectralOf(from) },
  } as const;
  const definition =
    definitions.get(key) ??
    kernel({
      name: "fft",
      params: {
        ...(!kind.isInPlace && { x: { dtype: from, rank: 3 } }),
        out: { dtype: to, rank: 3, access: "readwrite" },
        ...Object.fromEntries(Object.entries(roles).map(([name, role]) => [name, paramFor[role]])),
      },
      groupSize: tile.threads,
      checked: false,
      body: (k, args) => trace(k, kind, args),
    });
  definitions.set(key, definition);
  return definition;
}

/** A pass that is ready to run. */
export class Launch {
  readonly tables = new Map<string, Table>();
  readonly #numbers: Record<string, number> = {};
  readonly #definition: KernelDefinition;

  constructor(readonly pass: Pass) {
    const { input, output, tile, twiddles, count, earlier, before, between, after } = pass;
    const roles: Record<string, Roles[string]> = {};
    const add = (name: string, role: Roles[string], value: Table | number): void => {
      roles[name] = role;
      if (typeof value === "number") this.#numbers[name] = value;
      else this.tables.set(name, value);
    };
    add("twiddles", "table", twiddles);
    if (earlier) add("roots", "table", earlier.roots);
    // Each of these costs a division, so a kernel does without those that are 1.
    for (const [name, n] of Object.entries({
      width: input.shape[2],
      count,
      span: earlier?.span ?? 1,
    }))
      if (n > 1) add(name, "integer", n);
    // A step that comes twice has its arguments passed once.
    const steps = [...new Set([...before, ...between, ...after])];
    for (const [s, { rule, args }] of steps.entries())
      for (const name in args) add(name + s, rule.roles[name], args[name]);

    const placesOf = (own: readonly Step[]): number[] => own.map((step) => steps.indexOf(step));
    this.#definition = definitionOf({
      from: input.dtype,
      to: output.dtype,
      tile,
      isInPlace: pass.isInPlace,
      isHalfZero: pass.isHalfZero,
      isCut: !tile.gathering && output.shape[1] < count * tile.length,
      roles,
      splitTables: [...this.tables].flatMap(([name, { isSplit }]) => (isSplit ? [name] : [])),
      rules: steps.map(({ rule }) => rule),
      before: placesOf(before),
      between: placesOf(between),
      after: placesOf(after),
    });
  }

  /** `x` is reshaped to the pass's input. Call it in a scope. */
  run(x: GpuArray, out: GpuArray, arrayOf: (table: Table) => GpuArray): void {
    const { input, isInPlace, tile, count } = this.pass;
    const tables = Object.fromEntries([...this.tables].map(([name, own]) => [name, arrayOf(own)]));
    const args = {
      ...(!isInPlace && { x: x.reshape(input.shape) }),
      out,
      ...this.#numbers,
      ...tables,
    };
    const groups = Math.ceil((input.shape[0] * count * input.shape[2]) / tile.lines);
    x.device.compile(this.#definition).launch(args, { groups });
  }
}
