// What the two sorts share. A record is the fields of a key, and then perhaps the element's column.
import type { GpuArray } from "../api/array.js";
import { integerRange, type DType, type IntegerDType } from "../dtype/dtypes.js";
import type { Builder } from "../ir/builder.js";
import { constant } from "../ir/machine.js";
import type { SharedArray } from "../ir/shared.js";
import type { Tensor } from "../ir/tensor.js";
import type { Value, ValueLike } from "../ir/value.js";
import { range } from "../layout/shape.js";

/** Each array is a matrix that holds one field. An output without an input gets the columns. */
export interface Pass {
  readonly input: readonly GpuArray[];
  readonly output: readonly GpuArray[];
}

/** The record that goes after all others, and so fills what a row leaves of a tile. */
export const paddingFor = (fields: readonly { readonly dtype: DType }[]): Value[] =>
  fields.map(({ dtype }) => constant(integerRange(dtype as IntegerDType)[1], dtype));

/** A group's records, in shared memory. */
export class Tile {
  readonly size: number;
  readonly fields: readonly SharedArray[];

  constructor(
    readonly k: Builder,
    like: readonly Tensor[],
    /** The records that each thread holds. An odd number spreads threads over the banks of memory. */
    readonly each: number,
  ) {
    this.size = k.groupSize * each;
    this.fields = like.map(({ dtype }) => k.shared(dtype, this.size, "tile"));
  }

  get(slot: Value): Value[] {
    return this.fields.map((field) => field.get(slot));
  }

  set(slot: Value, record: readonly ValueLike[]): void {
    this.fields.forEach((field, i) => field.set(slot, record[i]));
  }

  /** Visits the slots below `stop`, with neighbouring threads on neighbouring slots. */
  eachSlot(stop: ValueLike, visit: (slot: Value) => void): void {
    this.k.loop({ start: this.k.thread, stop, step: this.k.groupSize }, visit);
  }

  /** The slots that this thread loads and stores, which lie beside its neighbours'. */
  get stripe(): Value[] {
    return range(this.each).map((i) => this.k.thread.add(i * this.k.groupSize));
  }

  /** Sets every slot, with all of a thread's loads in flight together. */
  fill(load: (slot: Value) => Value[]): void {
    const slots = this.stripe;
    slots.map(load).forEach((record, i) => this.set(slots[i], record));
  }

  /** The first of the consecutive slots that this thread sorts. */
  get ownSlot(): Value {
    return this.k.thread.mul(this.each);
  }

  getOwn(): Value[][] {
    return range(this.each).map((i) => this.get(this.ownSlot.add(i)));
  }

  setOwn(records: readonly Value[][]): void {
    records.forEach((record, i) => this.set(this.ownSlot.add(i), record));
    this.k.barrier();
  }
}
