// Nearest-neighbour search over points that are dealt out to several processes.
//
//   node examples/sharded-knn/main.js [ranks]
//
// Rank 0 starts the others, and checks their joint answer against a search of all the points.
import { fork } from "node:child_process";
import { once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import {
  concatenate,
  createCommunicatorId,
  knn,
  openCommunicator,
  takeAlongAxis,
  topk,
} from "@gpuarray/core";
import { listDevices, openDevice } from "@gpuarray/cuda";

const [POINTS_PER_RANK, QUERIES, WIDTH, K] = [100_000, 256, 32, 10];

const size = Number(process.argv[2] ?? 2);
const rank = Number(process.argv[3] ?? 0);

/** Stands in for loading a rank's points. Small integers keep every distance exact. */
const pointsOf = (device, seed, count) =>
  device.random({ seed }).integers([count, WIDTH], { low: 0, high: 64 }).astype("float32");

/** The `K` nearest of all the ranks' points, on every rank. */
function shardedKnn(communicator, queries, shard) {
  const local = knn(queries, shard, K, { metric: "sqeuclidean" });
  // From [rank, query, K] to one row of candidates for each query. Ties go to the first, as in knn.
  const candidates = (x) => communicator.allGather(x).transpose([1, 0, 2]).reshape([QUERIES, -1]);
  const best = topk(candidates(local.values), K, { largest: false });
  const indices = candidates(local.indices.add(rank * POINTS_PER_RANK));
  return { values: best.values, indices: takeAlongAxis(indices, best.indices, { axis: 1 }) };
}

const read = ({ values, indices }) => Promise.all([values.data(), indices.data()]);

const gpus = (await listDevices()).length;
if (size > gpus) {
  // NCCL lets ranks share a GPU only if they seem to be on different machines.
  process.env.NCCL_HOSTID = `rank-${rank}`;
  process.env.NCCL_SOCKET_IFNAME = "lo";
  process.env.NCCL_IB_DISABLE = "1";
}
const device = await openDevice({ device: rank % Math.max(gpus, 1) });

const id = process.argv[4] ?? createCommunicatorId(device);
const others = Array.from({ length: rank === 0 ? size - 1 : 0 }, (_, i) =>
  once(fork(import.meta.filename, [`${size}`, `${i + 1}`, id]), "exit"),
);
const communicator = await openCommunicator(device, { id, rank, size, timeout: 60_000 });

const queries = rank === 0 ? pointsOf(device, size, QUERIES) : device.empty([QUERIES, WIDTH]);
communicator.broadcast(queries, { out: queries });
const shard = pointsOf(device, rank, POINTS_PER_RANK);
const found = await read(device.scope(() => shardedKnn(communicator, queries, shard)));
communicator.dispose();

if (rank === 0) {
  const shards = Array.from({ length: size }, (_, i) => pointsOf(device, i, POINTS_PER_RANK));
  const expected = await read(knn(queries, concatenate(shards), K, { metric: "sqeuclidean" }));
  if (!isDeepStrictEqual(found, expected)) throw new Error("The sharded answer is wrong.");
  if ((await Promise.all(others)).some(([code]) => code !== 0)) throw new Error("A rank failed.");
  console.log(
    `${size} ranks on ${device.info.name} found the same ${K} neighbours for ${QUERIES} queries ` +
      `as one search of all ${size * POINTS_PER_RANK} points.`,
  );
}
device.dispose();
