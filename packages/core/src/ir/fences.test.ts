import { expect, test } from "vitest";
import { relaxBarriers } from "./fences.js";
import { flatten } from "./walk.js";

const [input, output] = ["input", "output"].map((name) => ({ space: "buffer", name }));
const tile = { space: "shared", name: "tile" };
const load = (memory) => ({ kind: "load", memory });
const store = (memory) => ({ kind: "store", memory });
const loop = (...body) => ({ kind: "loop", body });
const when = (...body) => ({ kind: "if", body, otherwise: [] });
const barrier = { kind: "barrier", ordersBuffers: true };

test.for([
  ["only inputs were read", [load(input), store(tile), barrier], [false]],
  ["the output was read", [load(output), barrier, barrier], [true, false]],
  ["it was stored in a branch", [when(store(output)), barrier], [true]],
  ["a branch may skip the first", [store(output), when(barrier), barrier], [true, true]],
  [
    "a loop stores at its end",
    [loop(barrier, barrier, store(output)), barrier],
    [true, false, true],
  ],
  ["a loop leaves buffers alone", [store(output), barrier, loop(barrier)], [true, false]],
  ["the first orders no buffers", [store(output), { kind: "barrier" }, barrier], [false, true]],
])("barriers order buffers as needed when %s", ([, body, expected]) => {
  const kernel = relaxBarriers({ body: [...body, store(output)] });
  const barriers = flatten(kernel.body).filter(({ kind }) => kind === "barrier");
  expect(barriers.map(({ ordersBuffers = false }) => ordersBuffers)).toEqual(expected);
});
