// A check that cannot fail is worth nothing, so the suite is run on backends with planted faults.
// Each must fail the case that is meant to catch it, and in the way that the fault predicts.
import { backendOf, createDevice, memoriesWritten } from "@gpuarray/core/backend";
import { ConformanceSuite } from "@gpuarray/core/conformance";
import { expect, test } from "vitest";
import { JavaScriptBackend } from "../packages/cpu/src/backend.js";
import { describeOn } from "./backends.js";

/** The cpu backend, with a dialect of its own so that it takes raw kernels too. */
function goodBackend() {
  const backend = new JavaScriptBackend();
  const { description, print } = backend;
  return Object.assign(backend, {
    description: { ...description, dialect: "javascript" },
    print: (kernel) =>
      kernel.verbatim ? `return () => {\n${kernel.verbatim.body}\n};` : print(kernel),
  });
}

/** Opens devices on a backend that has some methods replaced by `plant(goodBackend)`. */
const planted = (plant) => async (options) =>
  createDevice(Object.assign(goodBackend(), plant(goodBackend())), options);

async function run(name, openDevice) {
  const suite = new ConformanceSuite(openDevice);
  const result = await suite.run(name);
  suite.close();
  return result;
}

async function expectCaught(openDevice, { caughtBy, symptom }) {
  const { status, messages } = await run(caughtBy, openDevice);
  expect(status).toBe("failed");
  for (const message of messages) expect(message).toMatch(symptom);
}

/** A `compile` that answers an error with a program that does nothing. */
const swallowing = (compile) => (source, kernel) => {
  try {
    return compile(source, kernel);
  } catch {
    return () => {};
  }
};

/** Queues writes and launches until one of `waiters` is called. `hold` copies their host bytes. */
const queueing =
  (waiters, hold = (bytes) => bytes.slice()) =>
  (good) => {
    const queue = [];
    const waiting =
      (method) =>
      (...args) => {
        for (const work of queue.splice(0)) work();
        return good[method](...args);
      };
    return {
      write: (buffer, bytes) => queue.push(good.write.bind(good, buffer, hold(bytes))),
      launch: (program, buffers, args, groups) =>
        queue.push(good.launch.bind(good, program, [...buffers], hold(args), groups)),
      ...Object.fromEntries(waiters.map((method) => [method, waiting(method)])),
    };
  };

const withoutBarriers = (block) =>
  block
    .filter(({ kind }) => kind !== "barrier")
    .map((s) => (s.body ? { ...s, body: withoutBarriers(s.body) } : s));

const LENGTHS = "elementwise: every length around a vector and a group (stress profile)";

/** The poison that an output starts with is still there. */
const UNWRITTEN = /are wrong; at \[\d+\] expected [^,]+, got NaN/;

const SWALLOWED = {
  caughtBy: "kernels: a raw kernel that does not compile is an error, and the device lives on",
  symptom: /^expected CompileError .* got no error/,
};

const FAULTS = {
  "drops the last group": {
    plant: (good) => ({
      launch: (program, buffers, args, [x, y, z]) =>
        good.launch(program, buffers, args, [Math.max(1, x - 1), y, z]),
    }),
    caughtBy: LENGTHS,
    symptom: UNWRITTEN,
  },
  "ignores the grid's second axis": {
    plant: (good) => ({
      launch: (program, buffers, args, [x, , z]) => good.launch(program, buffers, args, [x, 1, z]),
    }),
    caughtBy: LENGTHS,
    // One row of the stress profile's grid is 4 groups of 64 threads, with 4 elements each.
    symptom: /are wrong; at \[1024\] expected [^,]+, got NaN/,
  },
  "ignores the offsets of views in kernels": {
    plant: (good) => ({
      compile: (source, kernel) => {
        const program = good.compile(source, kernel);
        const offsets = kernel.parameters.filter(({ name }) => /Offset/.test(name));
        return (buffers, args, ...grid) => {
          for (const { byteOffset } of offsets) args.setInt32(byteOffset, 0);
          program(buffers, args, ...grid);
        };
      },
    }),
    caughtBy: "elementwise: every length around a vector and a group (default profile)",
    // Each view starts 16 cells into its buffer, so the results land that much too early.
    symptom: /: (\d|16) of \d+ are wrong; .* got NaN|a guard cell changed at 0,/,
  },
  "ignores the offset of a read": {
    plant: (good) => ({ read: (buffer, _offset, length) => good.read(buffer, 0, length) }),
    caughtBy: "creation: elements come back as they went, from any offset (int32)",
    symptom: /are wrong; at \[0\] expected -?\d+, got 0;|expected 1, got 0/,
  },
  "reads stale data, without waiting for queued launches": {
    plant: queueing(["write", "synchronize"]),
    caughtBy: LENGTHS,
    symptom: /(\d+) of \1 are wrong; at \[0\] expected [^,]+, got NaN/,
  },
  "lets a read see later launches": {
    plant: (good) => ({ read: (...range) => Promise.resolve().then(() => good.read(...range)) }),
    caughtBy: "views: a read sees the array as it was at the call",
    symptom: /expected \[\[1, 2, 3, 4\].* got \[\[(0, 0, 0, 0|9, 9, 9, 9)\]/,
  },
  "keeps a launch's argument bytes without copying them": {
    plant: queueing(["read", "write"], (bytes) => bytes),
    caughtBy: "elementwise: one plan serves views at any offset, aliased or not",
    symptom: /are wrong/,
  },
  "keeps a write's bytes without copying them": {
    plant: queueing(["read"], (bytes) => bytes),
    caughtBy: "creation: host data is copied before the call returns",
    symptom: /saw a later change to its source/,
  },
  "swallows the compile error of one of core's kernels": {
    plant: (good) => ({
      compile: swallowing((source, kernel) => good.compile(`${source} }`, kernel)),
    }),
    caughtBy: LENGTHS,
    symptom: UNWRITTEN,
  },
  "swallows the compile error of a raw kernel": {
    plant: (good) => ({ compile: swallowing(good.compile) }),
    ...SWALLOWED,
  },
  "stores one element past the end": {
    plant: (good) => ({
      compile(source, kernel) {
        const program = good.compile(source, kernel);
        const written = kernel.buffers.findIndex((memory) => memoriesWritten(kernel).has(memory));
        return (buffers, ...rest) => {
          const cells = new Float32Array(buffers[written]);
          const before = cells.slice();
          program(buffers, ...rest);
          cells[cells.findLastIndex((cell, i) => !Object.is(cell, before[i])) + 1] = 7;
        };
      },
    }),
    caughtBy: LENGTHS,
    symptom: /^a guard cell changed at \d+, .*expected NaN, got 7$/,
  },
  "drops barriers": {
    plant: (good) => ({
      print: (kernel) => good.print({ ...kernel, body: withoutBarriers(kernel.body) }),
    }),
    caughtBy: "reductions: every length of one axis (stress profile)",
    symptom: /are wrong/,
  },
};

test.for(Object.entries(FAULTS))("the suite catches a backend that %s", ([, fault]) =>
  expectCaught(planted(fault.plant), fault),
);

test("a backend that queues its work, and has no fault, passes those cases", async () => {
  const openDevice = planted(queueing(["read", "synchronize"]));
  for (const name of new Set(Object.values(FAULTS).map(({ caughtBy }) => caughtBy)))
    expect(await run(name, openDevice)).toMatchObject({ status: "passed", messages: [] });
});

describeOn("webgpu", ({ openDevice }) => {
  test("the suite catches a backend that swallows a compile error which comes late", () =>
    expectCaught(async (options) => {
      const device = await openDevice(options);
      backendOf(device).verdict = undefined;
      return device;
    }, SWALLOWED));
});
