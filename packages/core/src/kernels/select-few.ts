// Selecting a few records, which a thread keeps in order in its registers.
import type { GpuArray } from "../api/array.js";
import type { DType } from "../dtype/dtypes.js";
import { loop, variable, when, type Variable } from "../ir/control.js";
import { choose } from "../ir/group.js";
import { unravel, type Tensor } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import type { Template } from "../api/launch.js";
import { ceilDiv, range } from "../layout/shape.js";
import { lengthOf, recordAt, type Entries } from "./select-kernels.js";
import { precedes, type Direction } from "./sort-keys.js";
import { paddingFor } from "./sort-tile.js";

/** The places in a list for `count` records. Few distinct answers mean few programs. */
export const placesFor = (count: number): number => (count <= 2 ? count : 4 * ceilDiv(count, 4));

/** The first of the records that one thread has met. Padding fills the places that are left. */
export class Leaders {
  readonly #places: Variable[][];

  constructor(fields: readonly { readonly dtype: DType }[], places: number) {
    this.#places = range(places).map(() => paddingFor(fields).map((x) => variable(x, "leader")));
  }

  offer(record: readonly Value[]): void {
    const last = this.#places[this.#places.length - 1].map((field) => field.get());
    when(precedes(record, last), () => {
      const held = this.#places.map((place) => place.map((field) => field.get()));
      const yields = held.map((own) => precedes(record, own));
      for (const [i, place] of this.#places.entries()) {
        const mover = i === 0 ? record : choose(yields[i - 1], held[i - 1], record);
        choose(yields[i], mover, held[i]).forEach((field, f) => place[f].set(field));
      }
    });
  }

  /** Stores them as the `list`th of the lists that lie end to end in a row. */
  store(output: readonly Tensor[], row: Value, list: Value): void {
    for (const [i, place] of this.#places.entries()) {
      const column = list.mul(this.#places.length).add(i);
      place.forEach((field, f) => output[f].set([row, column], field.get()));
    }
  }
}

interface Args extends Entries {
  readonly lanes: number;
  readonly output: readonly GpuArray[];
}

/** Deals each row out to `lanes` threads, and lists the leaders of each. */
export const keepLeaders: Template<Args, { direction: Direction; places: number }> = {
  name: "keepLeaders",
  fills: true,
  body(k, args, { direction, places }) {
    const { rows, lanes, output } = args;
    const [row, lane] = unravel(k.globalThread, [lanes, lanes]);
    when(row.lt(rows.length(0)), () => {
      const leaders = new Leaders(output, places);
      loop({ start: lane, stop: lengthOf(args, row), step: lanes }, (column) =>
        leaders.offer(recordAt(args, [row, column], rows.at(row, column), direction)),
      );
      leaders.store(output, row, lane);
    });
  },
};
