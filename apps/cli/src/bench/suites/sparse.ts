import type { Workload } from "../workload.js";

export const sparse = (): Workload[] => [];
