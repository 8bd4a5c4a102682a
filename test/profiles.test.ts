import { ArgumentError } from "@gpuarray/core";
import { backendOf, createDevice } from "@gpuarray/core/backend";
import { forgetProfile, profileFileOf, saveProfile } from "@gpuarray/core/node";
import { openDevice } from "@gpuarray/cpu";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DESCRIPTION, JavaScriptBackend } from "../packages/cpu/src/backend.js";
import { describeOn } from "./backends.js";
import { scratchFolder } from "./scratch-folder.js";

const root = scratchFolder();
beforeEach(({ task }) => void vi.stubEnv("GPUARRAY_PROFILES", join(root, task.id)));
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function profileOf(open, options) {
  using device = await open(options);
  return device.info.profile;
}

const describedAs = (changes) => (options) =>
  createDevice(
    Object.assign(new JavaScriptBackend(), { description: { ...DESCRIPTION, ...changes } }),
    options,
  );

test("a device gets the profile for its kind, unless its backend names another", async () => {
  expect((await profileOf(describedAs({ kind: "cpu" }))).name).toBe("cpu");
  expect((await profileOf(describedAs({ kind: "gpu" }))).name).toBe("gpu");
  expect((await profileOf(describedAs({ kind: "gpu", profile: "nvidia" }))).name).toBe("nvidia");
});

test("a backend's changes hold for its own base alone, and the user's hold over them", async () => {
  const open = describedAs({ profile: { base: "cpu", groupSize: 2, tileDepth: 4 } });
  expect(await profileOf(open)).toMatchObject({ name: "cpu", groupSize: 2, tileDepth: 4 });
  expect(await profileOf(open, { profile: "cpu" })).toEqual(await profileOf(open));
  expect(await profileOf(open, { profile: "gpu" })).toMatchObject({ name: "gpu", groupSize: 256 });
  const custom = await profileOf(open, { profile: { groupSize: 16 } });
  expect(custom).toMatchObject({ name: "custom", groupSize: 16, tileDepth: 4 });
});

test("one device's profile opens another", async () => {
  saveProfile(DESCRIPTION, { tileDepth: 16 });
  const profile = await profileOf(openDevice);
  const expected = { ...profile, name: "custom", file: undefined };
  expect(await profileOf(openDevice, { profile })).toEqual(expected);
});

test.each([
  ["fast", /no profile "fast"/],
  [null, /no profile null/],
  [{ base: "toString" }, /no profile "toString"/],
  [{ name: "nvidia" }, /a profile has no "name"/],
  [{ groupSize: 48 }, /groupSize must be a power of two from 1 to 1024, not 48/],
  [{ groupSize: 1n }, /groupSize must be .* not 1n/],
])("the profile %o is refused", async (profile, message) => {
  const error = await openDevice({ profile }).catch((error) => error);
  expect(error).toBeInstanceOf(ArgumentError);
  expect(error.message).toMatch(message);
});

for (const backend of ["cpu", "opencl", "webgpu", "cuda"]) {
  describeOn(backend, ({ openDevice, listDevices }) => {
    test("a saved profile is used and named, until an option overrules it or it is forgotten", async () => {
      using device = await openDevice();
      const builtIn = device.info.profile;
      const file = saveProfile(device.info, { tileDepth: 4 });
      expect(fs.readdirSync(dirname(file))).toHaveLength(1);
      expect(await profileOf(openDevice)).toEqual({
        ...builtIn,
        name: "tuned",
        file,
        tileDepth: 4,
      });
      expect(await profileOf(openDevice, { profile: {} })).toEqual(builtIn);
      expect(forgetProfile(device.info)).toBe(file);
      expect(forgetProfile(device.info)).toBeUndefined();
      expect(await profileOf(openDevice)).toEqual(builtIn);
    });

    test("each device starts from the profile for its maker and kind", async () => {
      for (const [device, { name, kind }] of (await listDevices()).entries()) {
        const expected = /nvidia/i.test(name) ? "nvidia" : kind;
        expect((await profileOf(openDevice, { device })).name).toBe(expected);
      }
    });
  });
}

test("a profile is for one backend and one device", async () => {
  saveProfile({ ...DESCRIPTION, backend: "other" }, { tileDepth: 4 });
  saveProfile({ ...DESCRIPTION, name: "javascript" }, { tileDepth: 4 });
  expect((await profileOf(openDevice)).name).toBe("cpu");
});

test("GPUARRAY_PROFILES=off uses no profile and saves none", async () => {
  saveProfile(DESCRIPTION, { tileDepth: 4 });
  vi.stubEnv("GPUARRAY_PROFILES", "off");
  expect((await profileOf(openDevice)).name).toBe("cpu");
  expect(() => saveProfile(DESCRIPTION, {})).toThrow(/GPUARRAY_PROFILES is off/);
});

const GOOD = { version: 1, backend: "cpu", device: "JavaScript", changes: { tileDepth: 4 } };
const holding = (changes) => (file) =>
  fs.writeFileSync(file, JSON.stringify({ ...GOOD, ...changes }));

test.each([
  ["is cut short", (file) => fs.writeFileSync(file, JSON.stringify(GOOD).slice(0, -3)), /JSON/],
  ["holds null", (file) => fs.writeFileSync(file, "null"), /holds no profile/],
  ["is a folder", (file) => fs.mkdirSync(file), /EISDIR/],
  ["is of a later version", holding({ version: 2 }), /version is 2, and this release reads 1/],
  ["is another device's", holding({ device: "H200" }), /it is for "H200"/],
  ["has a list for changes", holding({ changes: [] }), /holds no changes/],
  ["has an unknown parameter", holding({ changes: { warps: 2 } }), /has no "warps"/],
  ["is out of bounds", holding({ changes: { tileDepth: 4, groupSize: 2048 } }), /not 2048/],
])("a file that %s is passed over, with one warning", async (_, write, reason) => {
  const builtIn = await profileOf(openDevice);
  const file = profileFileOf(DESCRIPTION);
  fs.mkdirSync(dirname(file));
  write(file);
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => undefined);
  expect(await profileOf(openDevice)).toEqual(builtIn);
  expect(await profileOf(openDevice)).toEqual(builtIn);
  expect(warn).toHaveBeenCalledOnce();
  expect(warn.mock.calls[0][0]).toContain(file);
  expect(warn.mock.calls[0][0]).toMatch(reason);
});

describeOn("webgpu", ({ openDevice }) => {
  // After any copies, a plain loop takes the steps that are left.
  test.each([
    [1, 1],
    [2, 3],
    [64, 5],
  ])("with longestUnroll %i, WGSL has a loop's body %i times", async (longestUnroll, bodies) => {
    using device = await openDevice({ profile: { groupSize: 8, longestUnroll } });
    const print = vi.spyOn(backendOf(device), "print");
    const x = device.array(Int32Array.from({ length: 476 }, (_, i) => i));
    expect(await x.sum().item()).toBe(113_050n);
    expect(print.mock.results[0].value.match(/let x_0_run =/g)).toHaveLength(bodies);
  });
});
