import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

const isLong = ({ moduleId }) => /conformance-(opencl|webgpu)/.test(moduleId);

/** Without timings of an earlier run, Vitest would start these short files last, and then wait for them. */
class LongFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}

export default defineConfig({
  // Node 20 has no `using`.
  oxc: { target: "es2022" },
  test: {
    include: ["{packages,apps}/*/src/**/*.test.ts", "test/**/*.test.ts"],
    exclude: ["test/install/**"],
    // Tests must neither use nor change the user's cached programs and tuned profiles.
    env: { GPUARRAY_CACHE: "off", GPUARRAY_PROFILES: "off" },
    globalSetup: "test/report-backends.ts",
    // Ending a worker thread while Dawn has a read pending aborts the process.
    pool: "forks",
    // Two cores would otherwise get one worker.
    maxWorkers: "100%",
    sequence: { sequencer: LongFirst },
    // CPU drivers take up to seconds to compile one kernel.
    testTimeout: 300_000,
    typecheck: { enabled: true, include: ["test/**/*.test-d.ts"], tsconfig: "test/tsconfig.json" },
  },
});
