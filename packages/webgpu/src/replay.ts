import type { QueuedLaunch, Replay } from "@gpuarray/core/backend";
import { roundUp, type Batch } from "./batch.js";
import { BindGroups } from "./bind-groups.js";
import type { Buffer, Buffers } from "./buffers.js";
import { BUFFER } from "./flags.js";
import { MAX_ARGUMENT_BYTES, type Program } from "./programs.js";
import type { Transfers } from "./transfers.js";
import type { Watchdog } from "./watchdog.js";

/** The parts of a backend that a replay works with. */
export interface Machinery {
  readonly device: GPUDevice;
  readonly watchdog: Watchdog;
  readonly buffers: Buffers;
  readonly batch: Batch;
  readonly transfers: Transfers;
}

/** WebGPU cannot submit commands twice, but it can keep their bind groups and arguments. */
export function prepareReplay(
  { device, watchdog, buffers, batch, transfers }: Machinery,
  launches: readonly QueuedLaunch<Buffer, Program>[],
): Replay {
  const alignment = device.limits.minUniformBufferOffsetAlignment;
  let length = 0;
  const offsets = launches.map(({ program, argumentBytes }) => {
    if (program.layout.hasImmediateArguments) return undefined;
    const offset = length;
    length += roundUp(argumentBytes.length, alignment);
    return offset;
  });
  const bytes = new Uint8Array(length + MAX_ARGUMENT_BYTES);
  const uniforms = buffers.create(bytes.length, BUFFER.UNIFORM | BUFFER.COPY_DST);
  const bindGroups = new BindGroups(device, watchdog, uniforms.handle);
  const commands = launches.map(({ program, buffers, argumentBytes, groups }, i) => {
    const offset = offsets[i];
    if (offset !== undefined) bytes.set(argumentBytes, offset);
    const bindings = bindGroups.get(program.layout, buffers);
    return { program, buffers, bindings, args: offset ?? argumentBytes, groups };
  });
  transfers.write(uniforms, bytes);
  return {
    run() {
      watchdog.throwIfFailed();
      for (const { program, buffers, bindings, args, groups } of commands)
        batch.dispatch(program, buffers, bindings, args, groups);
    },
    release() {
      batch.submit();
      buffers.destroy(uniforms);
    },
  };
}
