import { ArgumentError, type OpenDevice } from "../index.js";
import { ConformanceSuite, type ConformanceOptions } from "./suite.js";

/** The part of a test framework that the suite needs. Vitest's module has it. */
export interface TestFramework {
  test(
    name: string,
    options: { timeout: number },
    run: (context: { skip(reason: string): void }) => Promise<void>,
  ): unknown;
  afterAll(run: () => void): unknown;
}

/** Drivers can take seconds to compile one kernel, and a case may have dozens. */
const TIMEOUT_MILLISECONDS = 600_000;

/** Defines one test for each case, as in `defineConformanceTests(vitest, openDevice)`. */
export function defineConformanceTests(
  framework: TestFramework,
  openDevice: OpenDevice,
  options?: ConformanceOptions,
): void {
  const suite = new ConformanceSuite(openDevice, options);
  if (suite.names.length === 0) throw new ArgumentError("The options leave no conformance case.");
  framework.afterAll(() => suite.close());
  for (const name of suite.names) {
    framework.test(name, { timeout: TIMEOUT_MILLISECONDS }, async (context) => {
      const { status, messages } = await suite.run(name);
      if (status === "skipped") context.skip(messages.join(", "));
      if (status === "failed") throw new Error(messages.join("\n"));
    });
  }
}
