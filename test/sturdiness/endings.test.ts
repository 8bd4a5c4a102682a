// However a device, a thread or the process ends, nothing hangs and nothing crashes.
import { describe, expect, test } from "vitest";
import { describeOn } from "../backends.js";
import { runProgram } from "./child.js";

describe.concurrent("on", () => {
  for (const name of ["cuda", "opencl", "webgpu", "wasm"]) {
    describeOn(name, ({ listDevices }) => {
      // WebAssembly has no raw kernels and no compiler of its own. wasm.test.ts loses its devices.
      const onDriver = test.runIf(name !== "wasm");

      onDriver("a lost device rejects all that waits for it", async ({ skip }) => {
        const gpu = (await listDevices()).find(({ kind }) => kind === "gpu");
        const isNvidia = /NVIDIA/.test(gpu?.name);
        skip(name === "opencl" && !isNvidia, "a stray store may harm the host, or reset the GPU");
        expect(await runProgram("lose-device", name)).toEqual({
          pending: ["DeviceError"],
          lost: "DeviceError",
          later: ["DeviceError"],
        });
      });

      test.for(["return", "dispose", "exit"])(
        "the process can %s with work in flight",
        async (how) => expect(await runProgram("leave", name, "process", how)).toBe(true),
      );

      onDriver.for(["return", "exit", "dispose and exit"])(
        "the process can %s while it compiles",
        async (how) =>
          expect(await runProgram("leave", name, "process", `${how} while compiling`)).toBe(true),
      );

      test("worker threads end, and the main thread's device goes on", async () => {
        // Dawn aborts the process if a thread is stopped while it owes an answer.
        const endings =
          name === "webgpu"
            ? { return: 0, dispose: 0, "terminate when idle": 1 }
            : {
                return: 0,
                dispose: 0,
                exit: 0,
                "terminate while reading": 1,
                ...(name !== "wasm" && { "terminate while compiling": 1 }),
              };
        expect(await runProgram("leave", name, "workers", Object.keys(endings).join())).toEqual({
          codes: Object.values(endings),
          last: 1,
        });
      });
    });
  }
});
