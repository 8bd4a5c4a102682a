// Runs collectives one at a time, by polling, while the device's later work waits on the host.
// Sent on, that work could overtake a kernel that NCCL has yet to launch. Behind a kernel whose peer
// is dead, it could also block this thread in the driver, where no timeout would reach it.
import { ArgumentError, DeviceError, DisposedError, GpuArrayError } from "@gpuarray/core";
import type { Channel, Collective, Membership, ReduceOp, WireDType } from "@gpuarray/core/backend";
import { createHash } from "node:crypto";
import type { CudaQueue, NativeNccl } from "./addon.js";

/** `NativeBackend.hold`. */
export type Hold = (isOver: () => boolean, finish: () => void) => void;

/** Work that yields whenever it has to wait. */
type Steps = Generator<undefined, void, undefined>;

const DATA_TYPES: Record<WireDType, number> = {
  int8: 0,
  uint8: 1,
  int32: 2,
  uint32: 3,
  int64: 4,
  uint64: 5,
  float32: 7,
  float64: 8,
};
const OPS: Record<ReduceOp, number> = { sum: 0, prod: 1, max: 2, min: 3 };

/** What a rank says of its call: a hash of the words, then as many of them as fit. */
const [CALL_BYTES, HASH_BYTES] = [128, 16];

/** An abort that takes longer than this is taken to be stuck. */
const ABORT_MILLISECONDS = 10_000;

export class NcclChannel implements Channel<number> {
  /** For comparing calls: a buffer and its staging, with a place for each rank. */
  #buffer: number | undefined;
  #staging: number | undefined;
  #failure: GpuArrayError | undefined;
  #isClosed = false;

  constructor(
    private readonly nccl: NativeNccl,
    private readonly stream: CudaQueue,
    private readonly hold: Hold,
    private readonly membership: Membership,
  ) {}

  join(id: Uint8Array): Promise<GpuArrayError | undefined> {
    return this.#schedule("openCommunicator", this.#join(id));
  }

  queue(collective: Collective<number>): Promise<GpuArrayError | undefined> {
    return this.#schedule(collective.name, this.#perform(collective));
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    const leave = (): void => {
      if (this.#staging !== undefined) this.stream.freeStaging(this.#staging);
      if (this.#buffer !== undefined) this.stream.free(this.#buffer);
      this.nccl.leave();
    };
    try {
      this.hold(() => true, leave);
    } catch {
      // The device has failed, so nothing queued is worth waiting for.
      this.nccl.leave();
    }
  }

  #schedule(operation: string, steps: Steps): Promise<GpuArrayError | undefined> {
    let settle: (failure?: GpuArrayError) => void;
    const outcome = new Promise<GpuArrayError | undefined>((resolve) => (settle = resolve));
    const attempt = this.#attempt(operation, steps, (failure) => settle(failure));
    let isOver = false;
    this.hold(
      () => (isOver = attempt.next().done === true),
      () => {
        if (isOver) return;
        this.nccl.leave();
        settle((this.#failure ??= new DeviceError(`${operation}: the device failed.`)));
        throw this.#failure;
      },
    );
    return outcome;
  }

  /** If this throws, NCCL may yet write to memory that is put to other uses, so the device fails. */
  *#attempt(operation: string, steps: Steps, settle: (failure?: GpuArrayError) => void): Steps {
    if (this.#failure) return settle(this.#failure);
    try {
      yield* steps;
      return settle();
    } catch (cause) {
      const message = `${operation}: ${(cause as Error).message}`;
      this.#failure = cause instanceof GpuArrayError ? cause : new DeviceError(message, { cause });
      settle(this.#failure);
    }
    this.nccl.leave();
    // Ranks that disagree have nothing running, so there is no abort to wait for.
    if (this.#failure instanceof ArgumentError) return;
    yield* this.#until(() => this.nccl.hasLeft(), ABORT_MILLISECONDS);
  }

  *#join(id: Uint8Array): Steps {
    const { rank, size, compareCalls } = this.membership;
    this.nccl.join(id, rank, size);
    yield* this.#until(() => {
      if (this.#isClosed) throw new DisposedError("openCommunicator: the device was disposed.");
      return this.nccl.isReady();
    });
    yield* this.#compare("openCommunicator", `openCommunicator with compareCalls ${compareCalls}`);
  }

  *#perform(collective: Collective<number>): Steps {
    const { name, call, dtype, count, op = "sum", root = 0, input, output } = collective;
    if (this.membership.compareCalls) yield* this.#compare(name, call);
    if (count === 0) return;
    this.nccl.start({ name, input, output, count, dataType: DATA_TYPES[dtype], op: OPS[op], root });
    yield* this.#untilDone();
  }

  /** NCCL answers calls that differ with a hang or with wrong data, so the ranks swap theirs first. */
  *#compare(operation: string, call: string): Steps {
    const { stream } = this;
    const { rank, size } = this.membership;
    const all = Buffer.alloc(size * CALL_BYTES);
    const buffer = (this.#buffer ??= stream.allocate(all.length));
    const staging = (this.#staging ??= stream.allocateStaging(all.length));
    const own = Buffer.alloc(CALL_BYTES, " ");
    createHash("sha256").update(call).digest().copy(own, 0, 0, HASH_BYTES);
    own.write(call, HASH_BYTES);

    stream.upload(buffer, rank * CALL_BYTES, staging, own);
    this.nccl.start({
      name: "allGather",
      input: { buffer, byteOffset: rank * CALL_BYTES, byteLength: CALL_BYTES },
      output: { buffer, byteOffset: 0, byteLength: all.length },
      count: CALL_BYTES,
      dataType: DATA_TYPES.uint8,
      op: OPS.sum,
      root: 0,
    });
    yield* this.#untilDone(() => stream.download(staging, buffer, 0, all.length));
    stream.collect(staging, all);

    for (let other = 0; other < size; other++) {
      const theirs = all.subarray(other * CALL_BYTES, (other + 1) * CALL_BYTES);
      if (theirs.equals(own)) continue;
      throw new ArgumentError(
        `${operation}: rank ${rank} is at ${call}, but rank ${other} is at ` +
          `${theirs.toString("utf8", HASH_BYTES).trim()}. All ranks must make the same calls.`,
      );
    }
  }

  /** Waits for the collective just started, and for what `follow` queues after it. */
  *#untilDone(follow?: () => void): Steps {
    const { nccl, stream } = this;
    yield* this.#until(() => nccl.isReady());
    follow?.();
    const fence = stream.placeFence();
    try {
      // The group's state is asked last, since a kernel that gave up passes the fence too.
      yield* this.#until(() => {
        const hasPassed = stream.hasPassed(fence);
        return nccl.isReady() && hasPassed;
      });
    } finally {
      stream.releaseFence(fence);
    }
    nccl.markIdle();
  }

  *#until(isMet: () => boolean, timeout = this.membership.timeout): Steps {
    const deadline = performance.now() + timeout;
    while (!isMet()) {
      if (performance.now() > deadline) {
        const { rank, size } = this.membership;
        throw new Error(
          `rank ${rank} of ${size} waited ${timeout} ms for the others. ` +
            `Check that every rank is running and makes this call, or raise the timeout.`,
        );
      }
      yield;
    }
  }
}
