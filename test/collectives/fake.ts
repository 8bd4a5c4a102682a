// Ranks in one process: JavaScript backends whose work waits its turn, and meets in collectives.
import { DeviceError, openCommunicator } from "@gpuarray/core";
import { createDevice } from "@gpuarray/core/backend";
import { JavaScriptBackend } from "../../packages/cpu/src/backend.js";

const ARRAYS = {
  int8: Int8Array,
  uint8: Uint8Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** Like NCCL's, `min` and `max` let NaN slip. */
const COMBINE = {
  sum: (a, b) => a + b,
  prod: (a, b, dtype) => (dtype.endsWith("int32") ? Math.imul(a, b) : a * b),
  min: (a, b) => (b < a ? b : a),
  max: (a, b) => (b > a ? b : a),
};

/** Carries out one collective, given every rank's part in it. Returns why not, if they disagree. */
function perform(parts) {
  const [{ name, call, dtype, count, op, root }] = parts;
  if (parts.some((part) => part.call !== call)) return new DeviceError("The calls differ.");
  const view = ({ buffer, byteOffset }, shares) =>
    new ARRAYS[dtype](buffer, byteOffset, shares * count);
  const inputs = parts.map(({ input }) => view(input, name === "reduceScatter" ? parts.length : 1));
  const total =
    op && inputs.reduce((all, input) => all.map((a, i) => COMBINE[op](a, input[i], dtype)));
  const results = {
    allReduce: () => total,
    reduce: (rank) => (rank === root ? total : []),
    broadcast: () => inputs[root].slice(),
    allGather: () => inputs.flatMap((input) => [...input]),
    reduceScatter: (rank) => total.subarray(rank * count, (rank + 1) * count),
  };
  parts
    .map((_, rank) => results[name](rank))
    .forEach((result, rank) =>
      view(parts[rank].output, name === "allGather" ? parts.length : 1).set(result),
    );
}

function backendFor(meet) {
  const [backend, direct] = [new JavaScriptBackend(), new JavaScriptBackend()];
  let tail = Promise.resolve();
  const inTurn = (task) => (tail = tail.then(task));
  const channel = { queue: (collective) => inTurn(() => meet(collective)), close() {} };
  return Object.assign(backend, {
    collectives: { createId: () => "fake", join: async () => channel },
    write(buffer, bytes) {
      const copy = bytes.slice();
      inTurn(() => direct.write(buffer, copy));
    },
    launch(program, buffers, argumentBytes, groups) {
      const copies = [[...buffers], argumentBytes.slice()];
      inTurn(() => direct.launch(program, ...copies, groups));
    },
    read: (...args) => inTurn(() => direct.read(...args)),
    synchronize: () => inTurn(() => undefined),
  });
}

/** A communicator for each of `size` ranks. */
export function fakeGroup(size) {
  let waiting = [];
  const meet = (rank, collective) =>
    new Promise((resolve) => {
      waiting[rank] = { ...collective, resolve };
      if (Object.keys(waiting).length < size) return;
      const failure = perform(waiting);
      for (const part of waiting) part.resolve(failure);
      waiting = [];
    });
  return Promise.all(
    Array.from({ length: size }, (_, rank) => {
      const device = createDevice(backendFor((collective) => meet(rank, collective)));
      return openCommunicator(device, { id: "fake", rank, size });
    }),
  );
}
