import { ConformanceSuite } from "@gpuarray/core/conformance";
import { afterAll, describe, expect, inject, test } from "vitest";

const load = (name) => import(`@gpuarray/${name}`);

/** Defines tests that need a backend's device, and skips them where it has none. */
export function describeOn(name, define) {
  describe.skipIf(name in inject("missingBackends"))(name, async () => define(await load(name)));
}

/** Runs the conformance suite's quick tier as tests. */
export function testConformance(name, { filter, ...deviceOptions } = {}) {
  describeOn(name, ({ openDevice }) => {
    const suite = new ConformanceSuite((options) => openDevice({ ...options, ...deviceOptions }), {
      filter,
    });
    afterAll(() => suite.close());
    test.for(suite.names)("%s", async (caseName, { skip }) => {
      const { status, messages } = await suite.run(caseName);
      skip(status === "skipped", messages.join(", "));
      expect(messages).toEqual([]);
    });
  });
}
