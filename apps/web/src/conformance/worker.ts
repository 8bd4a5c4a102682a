import "../workers/dispose-symbol.js";
import { ConformanceSuite } from "@gpuarray/core/conformance";
import type { CaseResult, ConformanceOptions } from "@gpuarray/core/conformance";
import { OPENERS, type Backend } from "../workers/backends.js";
import { serve } from "../workers/remote.js";

export type ConformanceService = (options: ConformanceOptions & { backend: Backend }) => {
  list: () => readonly string[];
  run: (name: string) => Promise<CaseResult>;
};

const service: ConformanceService = ({ backend, ...options }) => {
  const suite = new ConformanceSuite(OPENERS[backend], options);
  return { list: () => suite.names, run: (name) => suite.run(name) };
};

serve(service);
