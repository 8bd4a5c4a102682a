// A check that cannot fail is worth nothing, so the suite is run on backends with planted faults.
import { createDevice } from "@gpuarray/core/backend";
import { ConformanceSuite } from "@gpuarray/core/conformance";
import { expect, test } from "vitest";
import { JavaScriptBackend } from "./backend.js";

const { launch, print } = new JavaScriptBackend();

const FAULTS = {
  "drops the last group": {
    launch: (program, buffers, args, [x, y, z]) =>
      launch(program, buffers, args, [Math.max(1, x - 1), y, z]),
  },
  "ignores offsets": {
    print: (kernel) => print(kernel).replace(/(const \w+Offset_\d+ = ).*/g, "$10;"),
  },
  "stores outside the view": {
    launch(program, buffers, ...rest) {
      launch(program, buffers, ...rest);
      new Float32Array(buffers.at(-1))[3] = 1;
    },
  },
};

test.for(Object.entries(FAULTS))(
  "the conformance suite catches a backend that %s",
  async ([, fault]) => {
    const open = async (options) =>
      createDevice(Object.assign(new JavaScriptBackend(), fault), options);
    const suite = new ConformanceSuite(open, { filter: "elementwise: every length" });
    expect((await suite.run(suite.names[0])).messages.join()).toMatch(/are wrong|guard cell/);
  },
);
