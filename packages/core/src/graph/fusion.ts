// One launch in the making. It starts as one computation, and takes in those before it.
import { isGpuArray, type GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { Positions, ScalarArgument, type Input } from "../api/launch.js";
import { heldBytes } from "../kernels/fold.js";
import { coincide, mayOverlap, mayOverlapItself } from "../layout/overlap.js";
import { sizeOf, type Shape } from "../layout/shape.js";
import { unspread, type Layout } from "../layout/strides.js";
import { leavesIn } from "../runtime/signature.js";
import { allocationOf, arraysIn, isReduction, type Computation } from "./computation.js";
import { keyOf, layoutAt, type Place } from "./mapping.js";
import { rowsFit } from "./rows.js";

/** Later work's need of part of an allocation. */
export interface Use {
  /** Where in the order of launches it is needed. */
  readonly position: number;
  /** Undefined for any part. */
  readonly layout: Layout | undefined;
  /** Whether it must find the elements in memory. */
  isPinned: boolean;
}

/** What a kernel takes from an input: by a load, unless it comes to compute that itself. */
export class Read implements Use {
  isPinned = false;
  /** Whether it is needed before the kernel's rows are done with, and not only for their results. */
  isForElements = false;
  source: { readonly evaluation: Evaluation; readonly output: number } | undefined;

  constructor(
    readonly fusion: Fusion,
    readonly input: Input,
    readonly place: Place,
  ) {}

  get position(): number {
    return this.fusion.position;
  }

  get layout(): Layout {
    return layoutAt(this.place, this.fusion.shape);
  }
}

/** A computation's operands, over a kernel's axes. */
export interface Placement {
  readonly inputs: readonly Place[];
  readonly extras: readonly Place[];
  readonly outputs: readonly Place[];
}

export interface Evaluation {
  readonly computation: Computation;
  readonly inputs: readonly Read[];
  readonly extras: readonly Read[];
}

export interface Store {
  readonly array: GpuArray;
  readonly place: Place;
  readonly evaluation: Evaluation;
  readonly output: number;
}

/** A computation as one kernel would evaluate it, and the reads that this would answer. */
export interface Site {
  readonly fusion: Fusion;
  readonly placement: Placement;
  readonly answers: { readonly read: Read; readonly output: number }[];
}

/** These bound a kernel's registers and its time to compile. A tile kernel repeats its code for each result. */
const MOST = { evaluations: 128, loads: 32, cost: 2000, tileLoads: 6, tileCost: 64 };

/** The engines' own numbers among a launch's arguments, and the most bytes of an index and a scalar. */
const ARGUMENTS = { numbers: 24, indexBytes: 8, scalarBytes: 16 };

const identityOf = (input: Input): object =>
  isGpuArray(input) ? allocationOf(input) : input instanceof Positions ? Positions : input;

/** Equal loads are made once. */
function distinct<T extends Pick<Read, "input" | "place">>(loads: readonly T[]): T[] {
  const seen = new Map<object, Set<string>>();
  return loads.filter(({ input, place }) => {
    const places = seen.get(identityOf(input)) ?? new Set<string>();
    seen.set(identityOf(input), places);
    return places.size < places.add(keyOf(place)).size;
  });
}

export class Fusion {
  /** Its axes. The last `rowRank` of them are those that its reductions fold. */
  shape: Shape;
  rowRank: number;
  isRowwise: boolean;
  /** The latest in the program first. */
  readonly evaluations: Evaluation[] = [];
  readonly stores: Store[] = [];
  /** The reads that nothing has answered, by what they read and where. */
  readonly #loads = new Map<object, Map<string, Read>>();

  constructor(
    private readonly planner: Planner,
    readonly position: number,
    { kept, reduced, isRowwise }: Computation,
  ) {
    this.shape = [...kept, ...reduced];
    this.rowRank = reduced.length;
    this.isRowwise = isRowwise;
  }

  get kept(): Shape {
    return this.shape.slice(0, this.shape.length - this.rowRank);
  }

  get reduced(): Shape {
    return this.shape.slice(this.shape.length - this.rowRank);
  }

  get loads(): Read[] {
    return [...this.#loads.values()].flatMap((reads) => [...reads.values()]);
  }

  get isTiled(): boolean {
    return this.evaluations.some(({ computation }) => computation.isTiled);
  }

  /** Only the map engine passes tables on. */
  get hasTables(): boolean {
    return this.evaluations.some(({ computation }) => computation.tables !== undefined);
  }

  /** Whether a group can hold each row until its reductions are done, and then walk it again. */
  get canHoldRows(): boolean {
    return (
      this.isRowwise && !this.isTiled && rowsFit(this.planner.profile, this.kept, this.reduced)
    );
  }

  /** Whether a place is the same all along each row. */
  isPerRow({ strides }: Place): boolean {
    return this.rowRank > 0 && strides.slice(this.kept.length).every((stride) => stride === 0);
  }

  /** How many times the kernel evaluates what lies at a place. */
  visitsTo(place: Place): number {
    return sizeOf(this.isPerRow(place) ? this.kept : this.shape);
  }

  /** Whether it visits each of `size` elements just once. */
  coversOnce(place: Place, size: number): boolean {
    const layout = unspread(layoutAt(place, this.shape));
    return (
      this.visitsTo(place) === size && sizeOf(layout.shape) === size && !mayOverlapItself(layout)
    );
  }

  /** Makes rows of the last axes of a map, if `place` is broadcast along just `length` elements of them. */
  splitIntoRows(place: Place, length: number): void {
    const { shape, strides } = layoutAt(place, this.shape);
    const first = strides.findLastIndex((stride) => stride !== 0) + 1;
    const [kept, reduced] = [shape.slice(0, first), shape.slice(first)];
    if (this.rowRank > 0 || this.hasTables || reduced.length === 0 || sizeOf(reduced) !== length)
      return;
    if (!rowsFit(this.planner.profile, kept, reduced)) return;
    [this.rowRank, this.isRowwise] = [reduced.length, true];
    for (const read of this.loads) read.isForElements = true;
  }

  /** Whether one thread might load from a place after another has stored there. */
  clashesAt(array: GpuArray, place: Place): boolean {
    const layout = layoutAt(place, this.shape);
    return this.stores.some((store) => {
      if (allocationOf(store.array) !== allocationOf(array)) return false;
      const stored = layoutAt(store.place, this.shape);
      return mayOverlap(layout, stored) && !coincide(layout, stored);
    });
  }

  /** Whether it would keep to `share` of its limits and the device's, with a computation at some sites. */
  hasRoomFor(
    computation: Computation,
    sites: readonly Site[],
    storeCount: number,
    share = 1,
  ): boolean {
    const { limits } = this.planner.info;
    const answered = new Set(sites.flatMap(({ answers }) => answers.map(({ read }) => read)));
    const all = [
      ...this.evaluations.map((own) => own.computation),
      ...sites.map(() => computation),
    ];
    const loads = [
      ...this.loads.filter((read) => !answered.has(read)),
      ...sites.flatMap(({ placement }) =>
        [...computation.inputs, ...computation.extras].map(({ input }, i) => ({
          input,
          place: [...placement.inputs, ...placement.extras][i],
        })),
      ),
    ];
    const inputs = distinct(loads).map(({ input }) => input);
    const tables = all.map((own) => own.tables);
    const arrays = [...inputs.filter(isGpuArray), ...arraysIn(tables)];
    const accumulator = all.flatMap(({ rule }) => ("fold" in rule ? rule.accumulator : []));
    // A reduction that is split stores its accumulators, and then loads them again.
    const outputs = this.stores.length + storeCount + accumulator.length;
    const written = new Set(this.stores.map(({ array }) => allocationOf(array))).size;
    const buffers =
      new Set(arrays.map(allocationOf)).size + written + storeCount + accumulator.length;
    const scalars = inputs.filter((input) => input instanceof ScalarArgument).length;
    const rank = this.shape.length + computation.reduced.length;
    const numbers =
      ARGUMENTS.numbers +
      (inputs.length - scalars + outputs + 3) * (rank + 1) +
      leavesIn(tables).length * (2 * rank + 1);
    const isTiled = all.some((own) => own.isTiled);
    const needs = [
      [all.length, MOST.evaluations],
      [all.reduce((sum, { cost }) => sum + cost, 0), isTiled ? MOST.tileCost : MOST.cost],
      [arrays.length, isTiled ? MOST.tileLoads : MOST.loads],
      [buffers, limits.maxBuffers],
      [numbers * ARGUMENTS.indexBytes + scalars * ARGUMENTS.scalarBytes, limits.maxArgumentBytes],
      [2 * heldBytes(accumulator) * this.planner.profile.groupSize, limits.maxSharedBytes],
    ];
    return needs.every(([needed, most]) => needed <= share * most);
  }

  /** Evaluates a computation at a site, and stores some of its outputs. Gives the reads that are new. */
  add(computation: Computation, { placement, answers }: Site, stored: readonly number[]): Read[] {
    const folds = isReduction(computation);
    if (folds && this.rowRank === 0) {
      this.shape = [...this.shape, ...computation.reduced];
      [this.rowRank, this.isRowwise] = [computation.reduced.length, computation.isRowwise];
    }
    for (const { read } of answers)
      this.#loads.get(identityOf(read.input))?.delete(keyOf(read.place));
    const isForElements =
      answers.some(({ read }) => read.isForElements) ||
      (this.rowRank > 0 && stored.some((output) => !this.isPerRow(placement.outputs[output])));
    const made: Read[] = [];
    const evaluation = {
      computation,
      inputs: computation.inputs.map(({ input }, i) =>
        this.#read(input, placement.inputs[i], made),
      ),
      extras: computation.extras.map(({ input }, i) =>
        this.#read(input, placement.extras[i], made),
      ),
    };
    for (const read of evaluation.inputs) {
      read.isForElements ||= isForElements || folds;
      read.isPinned ||= computation.isTiled;
    }
    for (const read of evaluation.extras) read.isForElements ||= isForElements;
    for (const { read, output } of answers) read.source = { evaluation, output };
    for (const output of stored) {
      const [array, place] = [computation.outputs[output].input, placement.outputs[output]];
      this.stores.push({ array, place, evaluation, output });
    }
    this.evaluations.push(evaluation);
    return made;
  }

  #read(input: Input, place: Place, made: Read[]): Read {
    const reads = this.#loads.get(identityOf(input)) ?? new Map<string, Read>();
    const known = reads.get(keyOf(place));
    if (known) return known;
    const read = new Read(this, input, place);
    this.#loads.set(identityOf(input), reads.set(keyOf(place), read));
    made.push(read);
    return read;
  }
}
