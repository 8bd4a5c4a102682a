import {
  checkArray,
  checkChoice,
  checkFlag,
  checkInteger,
  checkOptions,
  checkOut,
} from "../api/arguments.js";
import { DISPOSE, type GpuArray, type OutOption } from "../api/array.js";
import type {
  Communicator,
  CommunicatorOptions,
  OpOption,
  RootOption,
} from "../api/communicator.js";
import type { Device } from "../api/device.js";
import type {
  Channel,
  Collective,
  CollectiveName,
  Collectives,
  Stretch,
} from "../backend/collectives.js";
import { itemSize } from "../dtype/dtypes.js";
import { ArgumentError, DisposedError, ShapeError, show, UnsupportedError } from "../errors.js";
import { checkShape, type Shape } from "../layout/shape.js";
import { encodingFor } from "../ops/collectives/encodings.js";
import { withPacked, type Packing } from "../ops/collectives/packing.js";
import type { DeviceArray } from "./array.js";
import type { DeviceContext } from "./context.js";
import { contextOf } from "./device.js";

export type { Communicator, CommunicatorOptions };

type Options = OpOption & RootOption & OutOption;

const OPTIONS: Record<CollectiveName, readonly (keyof Options)[]> = {
  allReduce: ["op", "out"],
  reduce: ["op", "root", "out"],
  broadcast: ["root", "out"],
  allGather: ["out"],
  reduceScatter: ["op", "out"],
};

function checkRank(operation: string, name: string, value: unknown, size: number): number {
  const rank = checkInteger(operation, name, value, 0);
  if (rank < size) return rank;
  throw new ArgumentError(`${operation}: ${name} must be below the size, ${size}, not ${rank}.`);
}

function resultShape(name: CollectiveName, shape: Shape, size: number): Shape {
  if (name === "allGather") return checkShape(name, [size, ...shape]);
  if (name !== "reduceScatter") return shape;
  if (shape[0] === size) return shape.slice(1);
  throw new ShapeError(
    `${name}: the first axis must have one entry for each of ${size} ranks, but the shape is ` +
      `${show(shape)}. Reshape it to [${size}, ...].`,
  );
}

const stretchOf = ({ allocation, offset, size, dtype }: DeviceArray): Stretch => ({
  buffer: allocation.buffer,
  byteOffset: size > 0 ? offset * itemSize(dtype) : 0,
  byteLength: size * itemSize(dtype),
});

class OpenedCommunicator implements Communicator {
  declare [Symbol.dispose]: () => void;
  readonly device: Device;
  readonly #context: DeviceContext;
  #channel: Channel | undefined;
  /** Refused calls count too, or a rank that caught an error would pair with the wrong call. */
  #calls = 0;

  constructor(
    context: DeviceContext,
    channel: Channel,
    readonly rank: number,
    readonly size: number,
  ) {
    this.device = context.device;
    this.#context = context;
    this.#channel = channel;
  }

  allReduce(x: unknown, options?: Options): never {
    return this.#call("allReduce", x, options);
  }
  reduce(x: unknown, options?: Options): never {
    return this.#call("reduce", x, options);
  }
  broadcast(x: unknown, options?: Options): never {
    return this.#call("broadcast", x, options);
  }
  allGather(x: unknown, options?: Options): never {
    return this.#call("allGather", x, options);
  }
  reduceScatter(x: unknown, options?: Options): never {
    return this.#call("reduceScatter", x, options);
  }

  dispose(): void {
    if (!this.#context.memory.isDisposed) this.#channel?.close();
    this.#channel = undefined;
  }

  /** The interface works out the type of the result. */
  #call(name: CollectiveName, operand: unknown, options?: Options): never {
    const [channel, number] = [this.#channel, ++this.#calls];
    if (!channel) throw new DisposedError(`${name}: the communicator was disposed.`);
    this.#context.checkNotRecording(name, "a collective");
    const x = this.#checkOwn(name, operand);
    const {
      op: givenOp = "sum",
      root: givenRoot = 0,
      out,
    } = checkOptions(name, options, OPTIONS[name]);
    const op = OPTIONS[name].includes("op")
      ? checkChoice(name, "op", givenOp, ["sum", "prod", "min", "max"])
      : undefined;
    const root = OPTIONS[name].includes("root")
      ? checkRank(name, "root", givenRoot, this.size)
      : undefined;

    const encoding = encodingFor(name, x.dtype, op);
    const packing = {
      encoding,
      shape: resultShape(name, x.shape, this.size),
      out: checkOut(name, out),
      gives: name !== "broadcast" || this.rank === root,
      gets: name !== "reduce" || this.rank === root,
    };
    const details = [
      `${x.dtype} [${x.shape.join(", ")}]`,
      op,
      root === undefined ? "" : `root ${root}`,
    ];
    const call = `call ${number}, ${name}(${details.filter(Boolean).join(", ")})`;
    const settings = { name, call, dtype: encoding.wire, op, root };
    return this.device.scope(() =>
      withPacked(name, x, packing, (input, output) =>
        this.#queue(channel, settings, packing, input as DeviceArray, output as DeviceArray),
      ),
    ) as never;
  }

  #checkOwn(operation: string, operand: unknown): GpuArray {
    const x = checkArray(operation, "x", operand) as DeviceArray;
    if (x.device !== this.device) {
      throw new ArgumentError(
        `${operation}: x is not on the communicator's device. Move it with await x.to(device).`,
      );
    }
    x.checkAlive(operation);
    return x;
  }

  #queue(
    channel: Channel,
    settings: Omit<Collective, "count" | "input" | "output">,
    { gives, gets }: Packing,
    from: DeviceArray,
    to: DeviceArray,
  ): void {
    const { faults } = this.#context;
    const [input, output] = [stretchOf(from), stretchOf(to)];
    const count = Math.min(input.byteLength, output.byteLength) / itemSize(settings.dtype);
    const own = faults.expect(channel.queue({ ...settings, count, input, output }));
    if (!gets) return;
    const kept = to.size < to.allocation.length ? to.allocation.taint : undefined;
    const given = gives ? from.allocation.taint : undefined;
    to.allocation.taint = faults.union(faults.union(kept, given), own);
  }

  static {
    this.prototype[DISPOSE] = function (this: OpenedCommunicator) {
      this.dispose();
    };
  }
}

function collectivesOf(operation: string, context: DeviceContext): Collectives {
  context.memory.checkOpen(operation);
  if (context.backend.collectives) return context.backend.collectives;
  throw new UnsupportedError(
    `${operation}: the ${context.info.backend} backend has no collectives. ` +
      `Use one that has, such as @gpuarray/cuda.`,
  );
}

/**
 * The name of a new group, to be sent to every rank by any means. It serves one group once, and
 * this process must live until all the ranks have joined.
 */
export function createCommunicatorId(device: Device): string {
  const operation = "createCommunicatorId";
  return collectivesOf(operation, contextOf(operation, device)).createId();
}

/** Joins a group, and resolves once all its ranks have. Later work on the device waits for that. */
export async function openCommunicator(
  device: Device,
  options: CommunicatorOptions,
): Promise<Communicator> {
  const operation = "openCommunicator";
  const context = contextOf(operation, device);
  const collectives = collectivesOf(operation, context);
  const given = checkOptions(operation, options, ["id", "rank", "size", "timeout", "compareCalls"]);
  const { id, timeout = 300_000, compareCalls = true } = given;
  if (typeof id !== "string") {
    throw new ArgumentError(
      `${operation}: id must be a string from createCommunicatorId, not ${show(id)}.`,
    );
  }
  const size = checkInteger(operation, "size", given.size, 1);
  const rank = checkRank(operation, "rank", given.rank, size);
  const channel = await collectives.join({
    id,
    rank,
    size,
    timeout: checkInteger(operation, "timeout", timeout, 1),
    compareCalls: checkFlag(operation, "compareCalls", compareCalls),
  });
  return new OpenedCommunicator(context, channel, rank, size);
}
