// The one kernel: a pass over memory, in which each group transforms a tile of lines.
import { kernel } from "@gpuarray/core";
import type {
  DType,
  GpuArray,
  KernelBuilder,
  KernelDefinition,
  KernelInput,
  Value,
} from "@gpuarray/core";
import { partOf, spectralOf } from "../dtypes.js";
import { range } from "../integers.js";
import type { Complex } from "./complex.js";
import { Place, type Geometry } from "./place.js";
import { rootsFrom } from "./roots.js";
import type { Line, Rule, Step } from "./steps.js";
import { Stockham, type Held, type Task } from "./stockham.js";
import type { Tile } from "./tile.js";

/**
 * A transform along the middle axis of three. One that is too long for a tile takes several passes,
 * which are the stages of Stockham's method again, each with a tile's line for a butterfly.
 */
export interface Pass {
  readonly x: GpuArray;
  /** It takes as many of the results as it has room for. */
  readonly out: GpuArray;
  readonly tile: Tile;
  readonly twiddles: GpuArray;
  /** How many lines each transform has in this pass. */
  readonly count: number;
  /** After a first pass: the length of the transforms so far, and the roots of that after this one. */
  readonly earlier?: { readonly span: number; readonly roots: GpuArray };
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
  /** Whether the last axis, the `count` and the `span` are over 1. Each costs a division. */
  readonly isWide: boolean;
  readonly isPartial: boolean;
  readonly isLater: boolean;
  /** How many results each task stores, if they are gathered. */
  readonly gathered: number;
  /** Each distinct step's. The three lists hold places among these. */
  readonly rules: readonly Rule[];
  readonly before: readonly number[];
  readonly between: readonly number[];
  readonly after: readonly number[];
}

function kindOf(pass: Pass, steps: readonly Step[]): Kind {
  const { x, out, tile, count, earlier } = pass;
  const placesOf = (own: readonly Step[]): number[] => own.map((step) => steps.indexOf(step));
  return {
    from: x.dtype,
    to: out.dtype,
    tile,
    isWide: x.shape[2] > 1,
    isPartial: count > 1,
    isLater: earlier !== undefined,
    gathered: tile.gathering ? Math.ceil(out.shape[1] / tile.gathering.step) : 0,
    rules: steps.map(({ rule }) => rule),
    before: placesOf(pass.before),
    between: placesOf(pass.between),
    after: placesOf(pass.after),
  };
}

/** The arguments in a kernel. A step's have its place after their names. */
interface Traced extends Geometry {
  readonly twiddles: KernelInput;
  readonly roots?: KernelInput;
  readonly [name: string]: KernelInput | Value | undefined;
}

function runPass(k: KernelBuilder, kind: Kind, args: Traced): void {
  const { tile, gathered, rules, before, between, after } = kind;
  const { x, out, count, span, roots, twiddles } = args;
  const geometry = { x, out, count, span, width: kind.isWide ? out.shape[2] : undefined };
  const placeOf = ({ line }: Task): Place => new Place(k, tile, geometry, line);

  const through = (steps: readonly number[], line: Line): Line =>
    steps.reduce((earlier: Line, s): Line => {
      const own = Object.keys(rules[s].roles).map((name) => [name, args[name + s]]);
      return (i) => rules[s].apply(earlier, i, Object.fromEntries(own) as never, k);
    }, line);

  function load(task: Task): Held {
    const [{ first, step }, place] = [task, placeOf(task)];
    const input = through(before, (i) => place.load(i));
    const values = range(tile.length / step).map((q) => input(place.source(first.add(q * step))));
    if (!roots) return { ...task, values };
    const turns = rootsFrom(
      k,
      roots,
      place.within.mul(first),
      place.within.mul(step),
      values.length,
    );
    return { ...task, values: values.map((z, q) => z.mul(turns[q])) };
  }

  function filter(task: Held): Held {
    const [{ first, step }, place] = [task, placeOf(task)];
    const filtered = (z: Complex, q: number): Complex =>
      through(between, () => z)(place.source(first.add(q * step)));
    return { ...task, values: task.values.map(filtered) };
  }

  function store(place: Place, j: Value, results: Line): void {
    const i = place.target(j);
    k.when(i.lt(out.shape[1]), () => place.store(i, through(after, results)(i)));
  }

  function storeHeld(task: Held): void {
    const [{ first, step, values }, place] = [task, placeOf(task)];
    k.when(place.exists.and(task.isOwn), () =>
      values.forEach((z, q) => store(place, first.add(q * step), () => z)),
    );
  }

  function storeGathered(task: Task, results: Line): void {
    const [{ first, step }, place] = [task, placeOf(task)];
    k.when(place.exists.and(task.isOwn), () =>
      k.loop({ stop: gathered, unroll: gathered }, (q) =>
        store(place, q.mul(step).add(first), results),
      ),
    );
  }

  const group = new Stockham(k, tile, twiddles);
  let held = group.transform(0, group.tasks(tile.rounds[0][0]).map(load));
  if (tile.rounds.length > 1) held = group.transform(1, held.map(filter));
  if (!tile.gathering) return held.forEach(storeHeld);
  const resultsOf = group.publish(held);
  for (const task of group.tasks(tile.gathering)) storeGathered(task, resultsOf(task.line));
}

function define(kind: Kind): KernelDefinition {
  const table = { dtype: spectralOf(kind.from) };
  const paramFor = { integer: "int32", real: partOf(kind.from), table } as const;
  const stepParams = kind.rules.flatMap(({ roles }, s) =>
    Object.entries(roles).map(([name, role]) => [name + s, paramFor[role]] as const),
  );
  return kernel({
    name: "fft",
    params: {
      x: { dtype: kind.from, rank: 3 },
      out: { dtype: kind.to, rank: 3, access: "readwrite" },
      twiddles: table,
      ...(kind.isPartial && { count: "int32" }),
      ...(kind.isLater && { span: "int32", roots: table }),
      ...Object.fromEntries(stepParams),
    },
    groupSize: kind.tile.threads,
    checked: false,
    body: (k, args) => runPass(k, kind, args as unknown as Traced),
  });
}

const definitions = new Map<string, KernelDefinition>();

export function launchPass(pass: Pass): void {
  const { x, out, tile, twiddles, count, earlier } = pass;
  // A step that comes twice has its arguments passed once.
  const steps = [...new Set([...pass.before, ...pass.between, ...pass.after])];
  const kind = kindOf(pass, steps);
  const key = JSON.stringify({ ...kind, rules: kind.rules.map(({ name }) => name) });
  const definition = definitions.get(key) ?? define(kind);
  definitions.set(key, definition);

  const args: Record<string, GpuArray | number> = { x, out, twiddles, ...earlier };
  if (kind.isPartial) args.count = count;
  for (const [s, step] of steps.entries())
    for (const name in step.args) args[name + s] = step.args[name];
  const groups = Math.ceil((x.shape[0] * count * x.shape[2]) / tile.lines);
  x.device.compile(definition).launch(args, { groups });
}
