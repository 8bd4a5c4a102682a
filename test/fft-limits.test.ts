// Devices that the conformance suite does not meet here.
import { backendOf, createDevice } from "@gpuarray/core/backend";
import { ConformanceSuite } from "@gpuarray/core/conformance";
import { openDevice } from "@gpuarray/cpu";
import { cases } from "@gpuarray/fft/conformance";
import { expect, test } from "vitest";

/** The JavaScript backend with other limits, and some changes to the profile that a case asks for. */
const openWith = (limits, changes) => async (options) => {
  const backend = backendOf(await openDevice());
  const { description } = backend;
  backend.description = { ...description, limits: { ...description.limits, ...limits } };
  return createDevice(backend, { profile: { base: options?.profile ?? "cpu", ...changes } });
};

const LEAST = { maxBuffers: 8, maxGroupSize: 256, maxSharedBytes: 16384 };

test.for([
  ["WebGPU's least limits", openWith(LEAST), /^fft: (prime rows|real rows of one pass)/],
  ["groups of 24", openWith({ maxGroupSize: 24 }), /^fft: (an impulse|real rows of a prime)/],
  [
    "64-bit positions",
    openWith({}, { narrowIndexLimit: 1 }),
    /^fft: (two axes|real rows of a prime)/,
  ],
])("transforms are right with %s", async ([, open, filter]) => {
  const suite = new ConformanceSuite(open, { cases, tier: "full", filter });
  expect(suite.names.length).toBeGreaterThan(0);
  for (const name of suite.names) expect(await suite.run(name)).toMatchObject({ messages: [] });
  suite.close();
});
