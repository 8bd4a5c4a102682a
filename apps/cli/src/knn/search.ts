// Nearest neighbours between two files of any size, one block of each on the device at a time.
//
// The results must not depend on the size of the blocks, down to the last bit that breaks a tie. So
// every pair of rows has to be summed in one order: blocks are padded until none goes to the reduction
// engine, and the profile keeps the tiled kernel from splitting rows to fill the device.
import {
  knn,
  OutOfMemoryError,
  type Device,
  type GpuArray,
  type ProfileOption,
} from "@gpuarray/core";
import { UsageError } from "../errors.js";
import type { Points } from "../files/points.js";
import { upload, type Float, type Precision } from "../files/precision.js";
import { isSimilarity, whyUndefined, type MetricName } from "../metrics.js";
import { Ranking } from "./ranking.js";

export interface Search {
  readonly data: Points;
  readonly queries: Points;
  readonly k: number;
  readonly metric: MetricName;
  readonly eps?: number;
  readonly precision: Precision;
  readonly memoryLimit?: number;
  readonly onProgress: (share: number) => void;
}

/** The rows of queries and of data in a block. Each is a multiple of `GRAIN`. */
type Blocking = readonly [queries: number, data: number];

const GRAIN = 16;
const CHAIN = 2 ** 16;

/** For points and for results each, in a block. More would gain little speed. */
const MOST_BYTES = 2 ** 27;

/** A block must end soon enough for progress to show. */
const MOST_TERMS = { cpu: 2 ** 29, gpu: 2 ** 38 };

/** The profile to open the device with, for rows of this width. */
export const profileFor = (width: number): ProfileOption => ({
  shortestChain: CHAIN,
  longestChain: CHAIN,
  ...(width > CHAIN && { fillingGroups: 4 }),
});

const padded = (rows: number): number => Math.ceil(rows / GRAIN) * GRAIN;

/** Queries are cut less than data, since each batch of them reads all the data again. */
function shrink([queries, data]: Blocking): Blocking | undefined {
  if (data > GRAIN && data >= queries) return [queries, padded(data / 2)];
  return queries > GRAIN ? [padded(queries / 2), data] : undefined;
}

/** An estimate: if the device turns out to have less room, the blocks shrink further. */
function firstBlocking({ info }: Device, search: Search): Blocking {
  const { data, queries, k, precision, memoryLimit = Infinity } = search;
  const item = precision.dtype === "float32" ? 4 : 8;
  const room = Math.min(MOST_BYTES, info.limits.maxBufferBytes / 2, memoryLimit / 3);
  // `knn` bounds its own temporaries, so the distances count only where memory is short.
  const isShort = room < MOST_BYTES;
  const fits = ([m, n]: Blocking): boolean =>
    Math.max((m + n) * data.width, isShort ? m * n : 0, 2 * m * k) * item <= room &&
    m * n * (data.width + GRAIN) <= MOST_TERMS[info.kind];
  let blocking: Blocking = [padded(queries.count), Math.min(padded(data.count), CHAIN)];
  for (let next = shrink(blocking); next && !fits(blocking); next = shrink(next)) blocking = next;
  return blocking;
}

async function rank(
  device: Device,
  search: Search,
  start: number,
  [m, n]: Blocking,
): Promise<Ranking> {
  const { data, queries, k, metric, eps, precision } = search;
  const blockOf = (points: Points, first: number, rows: number): Promise<GpuArray<Float>> =>
    upload(device, points, precision, [first, first + rows], padded(rows));

  const count = Math.min(m, queries.count - start);
  const ranking = new Ranking(count, k, isSimilarity(metric));
  using batch = await blockOf(queries, start, count);
  for (let first = 0; first < data.count; first += n) {
    search.onProgress((start + (count * first) / data.count) / queries.count);
    const rows = Math.min(n, data.count - first);
    using block = await blockOf(data, first, rows);
    // The padding may take some of the best places.
    const listed = Math.min(k, rows) + padded(rows) - rows;
    using nearest = knn(batch, block, listed, { metric, eps });
    const [distances, indices] = await Promise.all([nearest.values.data(), nearest.indices.data()]);
    ranking.merge({ distances, indices, listed }, first, rows);
  }
  return ranking;
}

function checkDefined({ distances, indices }: Ranking, start: number, search: Search): void {
  const at = distances.findIndex((distance) => !Number.isFinite(distance));
  if (at < 0) return;
  const { data, queries, k, metric } = search;
  throw new UsageError(
    `${queries.name}: ${queries.locate(start + Math.floor(at / k))} has no ${metric} with ` +
      `${data.locate(indices[at])} of ${data.name}. ${whyUndefined(metric)}`,
  );
}

/** The neighbours of all the queries, in order, a batch at a time. */
export async function* findNeighbours(device: Device, search: Search): AsyncGenerator<Ranking> {
  let blocking = firstBlocking(device, search);
  for (let start = 0; start < search.queries.count;) {
    let ranking: Ranking;
    try {
      ranking = await rank(device, search, start, blocking);
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      const smaller = shrink(blocking);
      if (!smaller) {
        throw new UsageError(
          `the device has no room for even ${GRAIN} rows of each file. Raise --memory-limit, or free its memory.`,
        );
      }
      blocking = smaller;
      continue;
    }
    checkDefined(ranking, start, search);
    yield ranking;
    start += blocking[0];
  }
}
