// The best neighbours so far for a batch of queries, as the blocks of data go by.

export class Ranking {
  readonly distances: Float64Array;
  readonly indices: Float64Array;
  /** How many places of each query's list are taken. */
  #length = 0;

  constructor(
    private readonly queries: number,
    private readonly k: number,
    private readonly isGreatestBest: boolean,
  ) {
    this.distances = new Float64Array(queries * k);
    this.indices = new Float64Array(queries * k);
  }

  /**
   * Merges in each query's sorted list of `listed` candidates, from a block that has `rows` rows and
   * starts at `first`. Indices past those rows are padding. Blocks must come in order, because the
   * earlier one wins a tie.
   */
  merge(
    found: { distances: ArrayLike<number>; indices: ArrayLike<number>; listed: number },
    first: number,
    rows: number,
  ): void {
    const { k, distances, indices } = this;
    const length = Math.min(k, this.#length + rows);
    for (let query = 0; query < this.queries; query++) {
      const start = query * k;
      const keptDistances = distances.slice(start, start + this.#length);
      const keptIndices = indices.slice(start, start + this.#length);
      const end = (query + 1) * found.listed;
      for (let at = start, kept = 0, next = end - found.listed; at < start + length; at++) {
        while (next < end && found.indices[next] >= rows) next++;
        const isNew =
          kept === this.#length ||
          (next < end && this.#beats(found.distances[next], keptDistances[kept]));
        distances[at] = isNew ? found.distances[next] : keptDistances[kept];
        indices[at] = isNew ? first + found.indices[next++] : keptIndices[kept++];
      }
    }
    this.#length = length;
  }

  /** NaN comes last, as on the device. */
  #beats(a: number, b: number): boolean {
    if (Number.isNaN(b)) return !Number.isNaN(a);
    return this.isGreatestBest ? a > b : a < b;
  }
}
