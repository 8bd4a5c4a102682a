import type { Workload } from "../workload.js";

export const fft = (): Workload[] => [];
