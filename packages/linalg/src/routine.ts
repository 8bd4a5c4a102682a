// How a public function runs: as one jitted program, whose last launch deals with failures.
import { GpuArrayError, jit, kernel } from "@gpuarray/core";
import type { GpuArray, KernelArray, KernelDefinition, Results } from "@gpuarray/core";
import { checkFlag, results } from "@gpuarray/core/library";

/** A matrix is singular or not positive definite, or an iteration failed. Reads of the results reject. */
export class LinAlgError extends GpuArrayError {
  override name = "LinAlgError";
}

/** The option of every function that can fail. */
export interface CheckOption {
  /** With `false`, a matrix that fails gets NaN for its results, and there is no `LinAlgError`. */
  readonly check?: boolean;
}

export const SINGULAR = "is singular";
export const UNCONVERGED = "has an element that is not finite, or did not converge";

type Arrays = Record<string, GpuArray>;

/** Whether each matrix of a batch failed, as 0 or 1. Each other result starts with its axes. */
export interface Attempt {
  readonly failed: GpuArray;
}

/** A copy, unless the elements follow each other in row-major order, at one stride. */
const byRows = (x: GpuArray): GpuArray => x.reshape(x.size).reshape(x.shape);

/** Profiles and errors go by a function's name. */
const named = <F extends object>(name: string, fn: F): F =>
  Object.defineProperty(fn, "name", { value: name });

/** `jit` frees the temporaries, fuses the small steps, and on CUDA replays the launches as a graph. */
const jitAs = <Args extends unknown[], R>(
  name: string,
  program: (...args: Args) => R,
): typeof program => jit(named(name, program));

const allByRows = <R extends Record<keyof R, GpuArray>>(arrays: R): R =>
  Object.fromEntries(Object.entries<GpuArray>(arrays).map(([key, x]) => [key, byRows(x)])) as R;

export const routine = <Args extends unknown[], R extends Record<keyof R, GpuArray>>(
  name: string,
  compute: (...args: Args) => R,
): ((...args: Args) => R) =>
  named(
    name,
    jitAs(name, (...args: Args) => allByRows(compute(...args))),
  );

/** Each thread looks at one flag, and if that is set fills this many elements of each result. */
const ELEMENTS_EACH = 1024;

function spoiling(outputs: Arrays, error?: (matrix: number) => LinAlgError): KernelDefinition {
  const written = Object.entries(outputs).map(
    ([key, { dtype }]) => [key, { dtype, rank: 2, access: "readwrite" }] as const,
  );
  return kernel({
    name: "failures",
    params: { ...Object.fromEntries(written), failed: { dtype: "int32" }, lanes: "int32" },
    checked: error !== undefined,
    body(k, { failed, lanes, ...arrays }) {
      const [matrix, lane] = [k.globalThread.quot(lanes), k.globalThread.rem(lanes)];
      k.when(matrix.lt(failed.size), () =>
        k.when(failed.get(matrix), () => {
          if (error) k.fail(error, matrix);
          for (const x of Object.values<KernelArray>(arrays)) {
            const columns = { start: lane, stop: x.shape[1], step: lanes };
            k.loop(columns, (i) => x.set([matrix, i], x.dtype === "int32" ? -1 : NaN));
          }
        }),
      );
    },
  });
}

/** It takes the option `check` first. */
export type Fallible<Args extends unknown[], Key extends string> = (
  check: unknown,
  ...args: Args
) => Results<Record<Key, GpuArray>>;

/** A routine whose failures become late errors. */
export function fallible<Args extends unknown[], R extends Attempt & Record<keyof R, GpuArray>>(
  name: string,
  reason: string,
  compute: (...args: Args) => R,
): (check: unknown, ...args: Args) => Results<Omit<R, "failed">> {
  const kernels = new Map<string, KernelDefinition>();

  const errorFor = (isBatch: boolean) => (matrix: number) =>
    new LinAlgError(
      `${name}: ${isBatch ? `matrix ${matrix} of the batch` : "the matrix"} ${reason}. ` +
        `With { check: false }, its results are NaN instead.`,
    );

  function spoil(failed: GpuArray, outputs: Arrays, isChecked: boolean): void {
    const isBatch = failed.ndim > 0;
    const key = [isChecked, isBatch, ...Object.values(outputs).map((x) => x.dtype)].join();
    const definition =
      kernels.get(key) ?? spoiling(outputs, isChecked ? errorFor(isBatch) : undefined);
    kernels.set(key, definition);

    const flat = Object.entries(outputs).map(
      ([own, x]) => [own, x.reshape([failed.size, -1])] as const,
    );
    const lanes = Math.ceil(Math.max(1, ...flat.map(([, x]) => x.shape[1])) / ELEMENTS_EACH);
    const compiled = failed.device.compile(definition);
    compiled.launch(
      { ...Object.fromEntries(flat), failed: failed.reshape(-1), lanes },
      compiled.schedule(failed.size * lanes),
    );
  }

  const run = jitAs(name, (isChecked: boolean, ...args: Args): Arrays => {
    const { failed, ...outputs } = allByRows(compute(...args));
    if (failed.size > 0) spoil(failed, outputs, isChecked);
    return outputs;
  });
  return named(
    name,
    (check = true, ...args) =>
      results(run(checkFlag(name, "check", check), ...args)) as Results<Omit<R, "failed">>,
  );
}
