import { expect, test } from "vitest";
import { Builder, buildKernel, builtin } from "./builder.js";
import { constant } from "./machine.js";
import { Storage } from "./storage.js";
import { flatten } from "./walk.js";

const TARGET = { float64: false, int64: false, narrowCells: false, subgroupSize: 1, operators: [] };

const build = (body, name = "test") =>
  buildKernel(name, name, TARGET, 64, () =>
    body(new Builder(64, builtin("groupX")), new Storage(name, "int32")),
  );

const kindsIn = (kernel) => flatten(kernel.body).map(({ kind }) => kind);

const DIVERGENT = {
  "a branch on the thread": (k) => k.when(k.thread.lt(3), () => k.barrier()),
  "a loop from the thread": (k) => k.loop({ start: k.thread, stop: 9 }, () => k.barrier()),
  "a loop that threads leave at different times": (k) =>
    k.loop(9, (i, exit) => {
      k.barrier();
      k.when(i.eq(k.thread), exit);
    }),
  "a branch on a variable that a later pass makes differ": (k) => {
    const flag = k.variable(constant(0, "int32"));
    k.loop(2, () => {
      k.when(flag.get(), () => k.barrier());
      k.when(k.thread.eq(0), () => flag.set(1));
    });
  },
  "a branch on memory that the kernel writes": (k, out) => {
    out.store(k.thread, [1]);
    k.when(out.load(k.group, 1)[0], () => k.barrier());
  },
};

test.for(Object.entries(DIVERGENT))("a barrier in %s is refused", ([, body]) => {
  expect(() => build(body)).toThrow(/every thread of a group must reach a barrier/);
});

test("a barrier may depend on the group, and on memory that the kernel only reads", () => {
  const kernel = build((k, input) => k.loop(input.load(k.group, 1)[0], () => k.barrier()));
  expect(kindsIn(kernel)).toEqual(["load", "for", "barrier"]);
});

test("a value cannot leave the branch that made it", () => {
  const body = (k, out) => {
    let inner;
    k.when(k.thread.lt(3), () => (inner = k.thread.add(1)));
    out.store(k.thread, [inner]);
  };
  expect(() => build(body)).toThrow(/Carry it out of a branch or loop in a variable/);
});

test("unused values go, and those used once nest", () => {
  const kernel = build((k, out) => {
    out.load(k.thread.mul(7), 1);
    out.store(k.thread.mul(2).add(k.group), [k.thread.add(0).mul(1)]);
  });
  expect(kindsIn(kernel)).toEqual(["store"]);
});

test("a variable's earlier value survives a later assignment", () => {
  const kernel = build((k, out) => {
    const counter = k.variable(k.thread);
    const before = counter.get();
    counter.set(5);
    out.store(before, [counter.get()]);
  });
  expect(kindsIn(kernel)).toEqual(["let", "let", "assign", "store"]);
});

test("names that users give never become code", () => {
  const kernel = build(() => {}, "1); drop(*/");
  expect([kernel.name, kernel.buffers[0].name]).toEqual(["v1drop_kernel", "v1drop_0"]);
});
