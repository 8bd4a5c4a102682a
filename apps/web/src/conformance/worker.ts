import "../workers/dispose-symbol.js";
import { ConformanceSuite } from "@gpuarray/core/conformance";
import type { CaseResult, ConformanceOptions } from "@gpuarray/core/conformance";
import { openDevice as reference } from "@gpuarray/cpu";
import { cases } from "@gpuarray/cli/cases";
import { serveJob } from "../runs/job.js";

serveJob<ConformanceOptions, CaseResult>((open, options) => {
  const suite = new ConformanceSuite(open, { ...options, cases, reference });
  const { names } = suite;
  if (names.length > 0) return { names, run: (index) => suite.run(names[index]) };
  const isInFull = new ConformanceSuite(open, { ...options, cases, tier: "full" }).names.length > 0;
  throw new Error(
    isInFull
      ? "Only the full tier has a case that matches the filter."
      : "No case matches the filter.",
  );
});
