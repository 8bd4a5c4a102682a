import { defineConformanceTests } from "@gpuarray/core/conformance";
import { cases } from "@gpuarray/cli/cases";
import { openDevice as reference } from "@gpuarray/cpu";
import { afterAll, describe, inject, test } from "vitest";

const load = (name) => import(`@gpuarray/${name}`);

/** Defines tests that need a backend's device, and skips them where it has none. */
export function describeOn(name, define) {
  describe.skipIf(name in inject("missingBackends"))(name, async () => define(await load(name)));
}

/** Runs the conformance suite as tests, by default its quick tier. */
export function testConformance(name, { tier, filter, ...deviceOptions } = {}) {
  describeOn(name, ({ openDevice }) => {
    const open = (options) => openDevice({ ...options, ...deviceOptions });
    defineConformanceTests({ test, afterAll }, open, { tier, filter, cases, reference });
  });
}
