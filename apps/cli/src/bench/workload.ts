import { isGpuArray, type Device, type DType, type GpuArray } from "@gpuarray/core";
import type { Input } from "./inputs.js";
import type { Oracle } from "./probes.js";

/** The least that must move through memory, or the arithmetic, whichever bounds the time. */
export type Work = { readonly bytes: number } | { readonly flops: number };

/** How many times faster than the fastest of `against` the runner should be. */
export interface Target {
  readonly runner: string;
  readonly against: readonly string[];
  readonly ratio: number;
  /** Compares rates with this other workload, in place of times on the same one. */
  readonly workload?: string;
  /** The kind of device on which it applies; a GPU by default. */
  readonly on?: "cpu";
  readonly mostExtraBytes?: number;
}

/** The most launches that a call may make, or else the most time that it may take, on a GPU. */
export interface Limit {
  readonly runners: readonly string[];
  readonly launches?: number;
  readonly microseconds?: number;
  /** The same runner's time for this other workload is allowed too: once, or as the next two say. */
  readonly workload?: string;
  readonly times?: number;
  readonly timesForEachLaunch?: number;
}

/** A result on the device, or a flat one on the host. */
export type Output = GpuArray | ArrayLike<number | bigint>;

/** A workload made ready on a device. */
export interface Job {
  /** The call that is timed. It frees what it allocates. */
  readonly step: () => Promise<unknown> | void;
  /** Makes the same call once, and gives what the oracle describes. */
  outputs(): Output[] | Promise<Output[]>;
  /** Gives the microseconds of a call, where repeating `step` would not show them. */
  time?(): Promise<number>;
}

export interface Setting {
  readonly device: Device;
  /** Has something disposed when the job ends. */
  readonly own: <T extends Disposable>(resource: T) => T;
}

export interface Workload {
  readonly name: string;
  /** With `options` and `inputs`, all that another library's runner needs to do the same. */
  readonly operation: string;
  readonly options?: Readonly<Record<string, number | string | undefined>>;
  readonly inputs: readonly Input[];
  /** How many of the first inputs the call writes to. They are then its results. */
  readonly updates?: number;
  /** No bytes, if the time is the host's. */
  readonly work: Work;
  readonly start: (arrays: readonly GpuArray[], setting: Setting) => Job | Promise<Job>;
  readonly oracle: Oracle;
  readonly targets?: readonly Target[];
  readonly limits?: readonly Limit[];
  /** Whether no peer is to try it. */
  readonly isOursAlone?: boolean;
  /** Whether peers may replay it as a graph. */
  readonly isRecorded?: boolean;
  /** Whether to time only the first call, on a device that has just been opened. */
  readonly isCold?: boolean;
  /** Whether to measure the memory that a call needs beyond its inputs. */
  readonly weighed?: boolean;
  /** The workload that is a tenth of this one's size. */
  readonly tenth?: string;
}

const hasDType = <D extends DType>(x: GpuArray, dtype: D): x is GpuArray<D> => x.dtype === dtype;

/** An input, for a function whose type asks for certain dtypes. */
export function typed<D extends DType>(x: GpuArray, dtype: D): GpuArray<D> {
  if (hasDType(x, dtype)) return x;
  throw new TypeError(`expected an input of ${dtype}, not of ${x.dtype}`);
}

export const floats = (x: GpuArray): GpuArray<"float32"> => typed(x, "float32");

/** The `start` of the usual workload: one call, whose results are allocated and freed. */
export const calling =
  (call: (...arrays: GpuArray[]) => Disposable): Workload["start"] =>
  (arrays, { own }) => ({
    step: () => call(...arrays)[Symbol.dispose](),
    outputs() {
      const result = own(call(...arrays));
      return isGpuArray(result) ? [result] : Object.values(result).filter(isGpuArray);
    },
  });
