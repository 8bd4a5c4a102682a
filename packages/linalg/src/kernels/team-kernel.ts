// Kernels that give a team to each matrix of a batch.
import { kernel } from "@gpuarray/core";
import type { DType, GpuArray, KernelArray, KernelBuilder } from "@gpuarray/core";
import type { KernelDefinition, Shape, Value } from "@gpuarray/core";
import { batchOf, sidesOf, sizeOf } from "../matrices.js";
import { LoneThread } from "./lone-thread.js";
import type { Crew, Matrix, Team } from "./team.js";
import { ThreadGroup } from "./thread-group.js";

/** Each parameter is a batch of matrices, or an integer. */
type Roles = Readonly<Record<string, "read" | "readwrite" | "int32">>;

type Arguments<R extends Roles, Array, Integer> = {
  readonly [K in keyof R]: R[K] extends "int32" ? Integer : Array;
};

export type Launcher<R extends Roles> = (
  crew: Crew,
  args: Arguments<R, GpuArray, number>,
  /** For each matrix: 1 by default. */
  groups?: number,
) => void;

/** Their matrices pass through shared memory, of which a device may have 16 KiB. */
const loneThreads = ({ capacity }: Crew): number => (capacity > 4 ? 32 : 64);

/** What a program is made for, of one array. A lone thread's sides are constants. */
interface Kind {
  readonly dtype: DType;
  readonly sides?: Shape;
}

function matrixAt(batch: KernelArray, at: Value, sides = batch.shape.slice(1)): Matrix {
  const [rows, columns] = sides.map((length) => length.astype("int32"));
  return {
    dtype: batch.dtype,
    rows,
    columns,
    get: (i, j) => batch.get([at, i, j]),
    set: (i, j, value) => batch.set([at, i, j], value),
  };
}

/** A thread past the end of the batch still meets the barriers. It loads zeros, and stores nothing. */
function matrixOfThread(k: KernelBuilder, batch: KernelArray, sides: Shape, thread: Value): Matrix {
  const at = k.group.mul(k.groupSize).add(thread);
  const own = matrixAt(
    batch,
    at,
    sides.map((length) => k.constant(length, "int32")),
  );
  const ifAny = (access: () => void): void => k.when(at.lt(batch.shape[0]), access);
  return {
    ...own,
    get(i, j) {
      const found = k.variable(0, own.dtype);
      ifAny(() => found.set(own.get(i, j)));
      return found.get();
    },
    set: (i, j, value) => ifAny(() => own.set(i, j, value)),
    ofThread: (other) => matrixOfThread(k, batch, sides, other),
  };
}

/** A kernel for any dtypes and crew. Its arrays have the same batch axes, and no access is checked. */
export function teamKernel<const R extends Roles>(
  name: string,
  roles: R,
  body: (team: Team, args: Arguments<R, Matrix, Value>) => void,
): Launcher<R> {
  const arrayNames = Object.keys(roles).filter((key) => roles[key] !== "int32");
  const definitions = new Map<string, KernelDefinition>();
  const withArrays = <T>(args: object, make: (key: string) => T): Record<string, T> => ({
    ...args,
    ...Object.fromEntries(arrayNames.map((key) => [key, make(key)])),
  });

  function define(crew: Crew, kinds: Record<string, Kind>): KernelDefinition {
    const { isLone } = crew;
    const paramOf = (key: string) =>
      ({ dtype: kinds[key].dtype, rank: 3, access: roles[key] as "readwrite" }) as const;
    return kernel({
      name,
      params: withArrays(roles, paramOf),
      groupSize: isLone ? loneThreads(crew) : crew.down * crew.across,
      checked: false,
      body(k, args) {
        const batches = args as Record<string, KernelArray>;
        const matrices = withArrays(args, (key) => {
          const [batch, { sides }] = [batches[key], kinds[key]];
          return sides ? matrixOfThread(k, batch, sides, k.thread) : matrixAt(batch, k.y.group);
        });
        const team = new (isLone ? LoneThread : ThreadGroup)(k, crew);
        body(team, matrices as Arguments<R, Matrix, Value>);
      },
    });
  }

  return (crew, args, groupsEach = 1) => {
    const arrays = args as Record<string, GpuArray>;
    const first = arrays[arrayNames[0]];
    const count = sizeOf(batchOf(first));
    const { isLone } = crew;
    const kinds = withArrays({}, (own): Kind => ({
      dtype: arrays[own].dtype,
      sides: isLone ? sidesOf(arrays[own]) : undefined,
    }));
    const key = JSON.stringify([crew, kinds]);
    const definition = definitions.get(key) ?? define(crew, kinds);
    definitions.set(key, definition);
    // A copy of an output would take the results with it.
    const flatten = (own: string): GpuArray =>
      arrays[own].reshape([count, ...sidesOf(arrays[own])], {
        copy: roles[own] === "read" ? undefined : false,
      });
    const groups = isLone ? Math.ceil(count / loneThreads(crew)) : [groupsEach, count];
    first.device.compile(definition).launch(withArrays(args, flatten), { groups });
  };
}
