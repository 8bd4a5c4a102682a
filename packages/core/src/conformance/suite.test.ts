import { expect, test } from "vitest";
import { ArgumentError } from "../errors.js";
import { defineConformanceTests } from "./adapter.js";
import { ConformanceSuite } from "./suite.js";

test("every case has a name of its own, by which it can be repeated", () => {
  const { names } = new ConformanceSuite(undefined, { tier: "full" });
  expect(names.filter((name, i) => names.indexOf(name) !== i)).toEqual([]);
});

test.for([
  { teir: "full" },
  { tier: "all" },
  { filter: 1 },
  { seed: 0.5 },
  { cases: [{ name: "mine: it lacks run" }] },
  { shard: { index: 2, count: 2 } },
])("the options %j are refused", (options) => {
  expect(() => new ConformanceSuite(undefined, options)).toThrow(ArgumentError);
});

test("a library's cases join core's, and fail if they assert something false or nothing", async () => {
  const cases = [[true], [true, false], []].map((truths, i) => ({
    name: `mine: ${i}`,
    run: ({ assert }) => truths.forEach((truth) => assert(truth, "not so")),
  }));
  const device = { info: { dtypes: [], limits: {}, features: {} }, array() {}, dispose() {} };
  const suite = new ConformanceSuite(async () => Object.create(device), { cases, filter: /^mine/ });
  const messages = [];
  for (const name of suite.names) messages.push((await suite.run(name)).messages);
  expect(messages).toEqual([[], ["not so"], ["the case checked nothing"]]);
  expect(() => new ConformanceSuite(undefined, { cases: [...cases, cases[0]] })).toThrow(
    /two cases/,
  );
});

/** The one test that the adapter defines for a filter, on a device that is only an `info`. */
function testFor(filter, array = () => {}) {
  const device = { info: { dtypes: ["int8"], limits: {}, features: {} }, array, dispose() {} };
  const tests = [];
  const framework = { test: (_name, _options, run) => tests.push(run), afterAll() {} };
  defineConformanceTests(framework, async () => device, { filter });
  return tests[0];
}

test("the adapter fails a case that fails, and skips one for what the device lacks", async () => {
  const skips = [];
  const context = { skip: (reason) => skips.push(reason) };
  await expect(testFor("from any offset (int8)")(context)).rejects.toThrow(/TypeError/);
  await testFor("from any offset (float64)")(context);
  expect(skips).toEqual(["no float64"]);
});

test("the adapter refuses to define no tests", () => {
  expect(() => testFor("no such case")).toThrow(/no conformance case/);
});

test.for([
  ["V8", "RangeError: no room\n    at array (backend.js:1:2)"],
  ["Firefox", "array@backend.js:1:2\n"],
])("a failure gives the message once, and the frames, from the stack of %s", async ([, stack]) => {
  const array = () => {
    throw Object.assign(new RangeError("no room"), { stack });
  };
  const failure = await testFor("from any offset (int8)", array)().catch(({ message }) => message);
  expect(failure).toMatch(/^RangeError: no room\n.*backend\.js:1:2/);
});
