// The one kernel: a pass over memory, in which each group transforms a tile of lines.
import type { DType, KernelBuilder } from "@gpuarray/core";
import { spectralOf } from "../dtypes.js";
import { range } from "../integers.js";
import { Complex } from "./complex.js";
import { rootsFrom, type Lookup } from "./lookup.js";
import { Place, type Geometry } from "./place.js";
import type { Line } from "./steps.js";
import { Stockham, type Held, type Task } from "./stockham.js";
import type { Tile } from "./tile.js";

/** Some steps, with their arguments. */
export type Filter = (line: Line) => Line;

/** A pass as its kernel sees it. */
export interface TracedPass {
  readonly tile: Tile;
  readonly from: DType;
  readonly geometry: Geometry;
  /** Whether there are more results than the output has room for. */
  readonly isCut: boolean;
  readonly isHalfZero: boolean;
  readonly twiddles: Lookup;
  /** After a first pass: those of the length that the transforms have after this one. */
  readonly roots?: Lookup;
  readonly before: Filter;
  readonly between: Filter;
  readonly after: Filter;
}

export function tracePass(k: KernelBuilder, pass: TracedPass): void {
  const { tile, geometry, roots, before, between, after } = pass;
  const dtype = spectralOf(pass.from);
  const placeOf = ({ line }: Task): Place => new Place(k, tile, geometry, line);
  const zero = Complex.of(k, k.constant(0, dtype));

  function load(task: Task): Held {
    const [{ first, step }, place] = [task, placeOf(task)];
    const input = before((i) => place.load(i));
    const values = range(tile.length / step).map((q) =>
      pass.isHalfZero && 2 * q * step >= tile.length
        ? zero
        : input(place.source(first.add(q * step))),
    );
    if (!roots) return { ...task, values };
    const turns = rootsFrom(roots, place.within.mul(first), place.within.mul(step), values.length);
    return { ...task, values: values.map((z, q) => z.mul(turns[q])) };
  }

  function filter(task: Held): Held {
    const [{ first, step }, place] = [task, placeOf(task)];
    const filtered = (z: Complex, q: number): Complex =>
      between(() => z)(place.source(first.add(q * step)));
    return { ...task, values: task.values.map(filtered) };
  }

  /** Each of `results` gives the line from which one of the task's outputs is made. */
  function store(task: Task, results: readonly Line[]): void {
    const [{ first, step }, place] = [task, placeOf(task)];
    k.when(place.exists.and(task.isOwn), () =>
      results.forEach((line, q) => {
        const i = place.target(first.add(q * step));
        k.when(!pass.isCut || i.lt(geometry.out.shape[1]), () => place.store(i, after(line)(i)));
      }),
    );
  }

  const group = new Stockham(k, tile, dtype, pass.twiddles);
  let held = group.transform(0, group.tasks(tile.rounds[0][0]).map(load));
  if (tile.rounds.length > 1) held = group.transform(1, held.map(filter));
  if (!tile.gathering) {
    for (const task of held)
      store(
        task,
        task.values.map((z) => () => z),
      );
    return;
  }

  const tasks = group.tasks(tile.gathering);
  const results = group.publish(held, (standIns) => {
    for (const { line, first } of tasks) after((i) => standIns(line, i))(first);
  });
  for (const task of tasks) store(task, [(i) => results(task.line, i)]);
}
