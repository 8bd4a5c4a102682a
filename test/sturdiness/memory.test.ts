// Long runs hold memory flat, and what is forgotten comes back.
import { describe, expect, test } from "vitest";
import { describeOn } from "../backends.js";
import { runProgram } from "./child.js";

const MiB = 2 ** 20;

describe.concurrent("on", () => {
  for (const name of ["cuda", "opencl", "webgpu", "wasm", "cpu"]) {
    describeOn(name, ({ wrap }) => {
      const others = [
        "recordings",
        "profiles",
        "transfers",
        "kernels",
        "closures",
        "errors",
        ...(wrap ? ["wraps"] : []),
      ];

      test.for([["operations"], ["devices"], others].map((kinds) => kinds.join(", ")))(
        "memory stays flat over many %s",
        async (kinds) => {
          const report = await runProgram("churn", name, ...kinds.split(", "));
          expect(report.map(({ kind }) => kind).join(", ")).toBe(kinds);
          for (const { kind, missed, device, heap, resident } of report) {
            expect({ missed, device }, kind).toEqual({ missed: 0, device: 0 });
            expect(heap, `the heap's growth over ${kind}`).toBeLessThan(MiB);
            expect(resident, `the process's growth over ${kind}`).toBeLessThan(64 * MiB);
          }
        },
      );

      test("the garbage collector frees what was forgotten, and nothing else", async () => {
        const { before, ...rest } = await runProgram("forget", name);
        expect(before).toBeGreaterThan(100 * 256);
        expect(rest).toEqual({ after: 256, values: [7, 3, 0], isDeviceCollected: true });
      });
    });
  }
});
