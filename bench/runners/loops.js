// What one would write without a library: the peer of the cpu backend.
import { servePeer } from "./peer.js";

/** A result outlives its step here, so that the compiler cannot leave out the work. */
const results = [];

/** Like a pool, this reuses memory, since new pages would cost more than the arithmetic. */
let spare = new Float32Array();
const allocate = (size) => (spare.length === size ? spare : (spare = new Float32Array(size)));

function add({ data: a, shape }, { data: b }) {
  const data = allocate(a.length);
  for (let i = 0; i < a.length; i++) data[i] = a[i] + b[i];
  return { data, shape };
}

function sum({ data: a }) {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i];
  return { data: [total], shape: [] };
}

function matmul({ data: a, shape: [m, k] }, { data: b, shape: [, n] }) {
  const data = allocate(m * n);
  for (let i = 0; i < m; i++) {
    for (let j = 0; j < n; j++) {
      let total = 0;
      for (let p = 0; p < k; p++) total += a[i * k + p] * b[p * n + j];
      data[i * n + j] = total;
    }
  }
  return { data, shape: [m, n] };
}

await servePeer({
  about: { device: { name: "JavaScript", kind: "cpu" }, versions: { Node: process.versions.node } },
  operations: { add, sum, matmul },
  upload: (data, shape) => ({ data, shape }),
  read: ({ data }) => data,
  finish: (result) => (results[0] = result),
  drain() {},
  free() {},
});
