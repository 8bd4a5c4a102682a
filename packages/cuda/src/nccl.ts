import { ArgumentError, DeviceError, UnavailableError, UnsupportedError } from "@gpuarray/core";
import { codeOf, type Channel, type Collectives, type Membership } from "@gpuarray/core/backend";
import { loadAddon, type CudaQueue, type NativeNccl } from "./addon.js";
import { NcclChannel, type Hold } from "./nccl-channel.js";

/** An id is the version of its format, then NCCL's 128 bytes. */
const ID_PREFIX = "nccl1:";
const ID = new RegExp(`^${ID_PREFIX}([\\w-]{171})$`);

function loadNccl(operation: string, queue: CudaQueue): NativeNccl {
  const { Nccl } = loadAddon();
  try {
    return new Nccl(process.env.GPUARRAY_NCCL || "libnccl.so.2", queue);
  } catch (cause) {
    if (codeOf(cause) !== "unavailable") throw cause;
    throw new UnavailableError(
      `${operation}: NCCL did not load (${(cause as Error).message}). Install NCCL 2.14 or later, ` +
        `and set GPUARRAY_NCCL to the path of libnccl.so.2 if it is not on the library path.`,
      { cause },
    );
  }
}

/** Collectives on NCCL, which is loaded when they are first asked for. */
export class NcclCollectives implements Collectives<number> {
  readonly #channels: NcclChannel[] = [];

  constructor(
    private readonly queue: CudaQueue,
    private readonly hold: Hold,
  ) {}

  createId(): string {
    const nccl = loadNccl("createCommunicatorId", this.queue);
    try {
      return ID_PREFIX + Buffer.from(nccl.createId()).toString("base64url");
    } catch (cause) {
      throw new DeviceError(`createCommunicatorId: ${(cause as Error).message}`, { cause });
    }
  }

  async join(membership: Membership): Promise<Channel<number>> {
    const id = ID.exec(membership.id)?.[1];
    if (!id) {
      throw new ArgumentError(
        `openCommunicator: ${JSON.stringify(membership.id)} is no id of NCCL's. ` +
          `Pass the whole string that createCommunicatorId gave.`,
      );
    }
    if (Number(process.env.NCCL_COMM_BLOCKING) === 1) {
      throw new UnsupportedError(
        "openCommunicator: with NCCL_COMM_BLOCKING=1, no timeout could end a wait. Unset it.",
      );
    }
    const nccl = loadNccl("openCommunicator", this.queue);
    const channel = new NcclChannel(nccl, this.queue, this.hold, membership);
    this.#channels.push(channel);
    const failure = await channel.join(Buffer.from(id, "base64url"));
    if (!failure) return channel;
    channel.close();
    throw failure;
  }

  close(): void {
    for (const channel of this.#channels) channel.close();
  }
}
