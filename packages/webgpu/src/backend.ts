import {
  CompileError,
  OutOfMemoryError,
  type DeviceSummary,
  type GpuArrayError,
} from "@gpuarray/core";
import {
  memoriesWritten,
  type Backend,
  type BackendDescription,
  type Grid,
  type Kernel,
} from "@gpuarray/core/backend";
import { Batch, MAX_ARGUMENT_BYTES } from "./batch.js";
import { BUFFER, COMPUTE_STAGE, MAP_READ_MODE } from "./flags.js";
import { printWgsl } from "./print.js";
import { toDeviceError, Watchdog } from "./watchdog.js";

interface Buffer {
  readonly id: number;
  readonly handle: GPUBuffer;
}

interface Program {
  readonly id: number;
  readonly pipeline: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
  readonly argumentBytes: number;
}

const MOST_BIND_GROUPS = 4096;

const roundUp = (n: number, multiple: number): number => Math.ceil(n / multiple) * multiple;

function describe(summary: DeviceSummary, limits: GPUSupportedLimits): BackendDescription {
  return {
    ...summary,
    flushesSubnormals: true,
    dialect: "wgsl",
    // WGSL's own maths functions are loose or undefined over much of their range.
    target: { float64: false, int64: false, narrowCells: false, subgroupSize: 1, operators: [] },
    limits: {
      // Positions are int32, also in an array of bytes.
      maxBufferBytes: Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize, 2 ** 31),
      maxBuffers: limits.maxStorageBuffersPerShaderStage,
      maxArgumentBytes: MAX_ARGUMENT_BYTES,
      maxGroupSize: Math.min(
        limits.maxComputeInvocationsPerWorkgroup,
        limits.maxComputeWorkgroupSizeX,
      ),
      maxSharedBytes: limits.maxComputeWorkgroupStorageSize,
      maxGrid: [
        limits.maxComputeWorkgroupsPerDimension,
        limits.maxComputeWorkgroupsPerDimension,
        limits.maxComputeWorkgroupsPerDimension,
      ],
      maxGroupShape: [
        limits.maxComputeWorkgroupSizeX,
        limits.maxComputeWorkgroupSizeY,
        limits.maxComputeWorkgroupSizeZ,
      ],
    },
  };
}

export class WebGpuBackend implements Backend<Buffer, Program> {
  readonly description: BackendDescription;
  readonly lost: Promise<GpuArrayError>;
  readonly print = printWgsl;
  readonly #watchdog: Watchdog;
  readonly #batch: Batch;
  /** Making a bind group costs three times what the rest of a dispatch does. */
  readonly #bindGroups = new Map<string, GPUBindGroup>();
  #ids = 0;
  #waits = 0;
  #isDisposed = false;

  constructor(
    private readonly device: GPUDevice,
    summary: DeviceSummary,
  ) {
    this.description = describe(summary, device.limits);
    this.#watchdog = new Watchdog(device);
    this.#batch = new Batch(device, this.#watchdog);
    this.lost = this.#watchdog.lost;
    void device.lost.then(({ message }) => {
      if (!this.#isDisposed || this.#waits > 0)
        this.#watchdog.fail(toDeviceError(`the device was lost. ${message}`));
    });
  }

  allocate(size: number): Buffer {
    const usage = BUFFER.STORAGE | BUFFER.COPY_SRC | BUFFER.COPY_DST;
    return { id: this.#ids++, handle: this.#createBuffer(size, usage) };
  }

  free({ handle }: Buffer): void {
    // Destroying a buffer before its commands are submitted would void them all.
    this.#batch.submit();
    this.#bindGroups.clear();
    handle.destroy();
  }

  write({ handle }: Buffer, bytes: Uint8Array): void {
    this.#watchdog.throwIfFailed();
    // The pool may have handed out a buffer that unsubmitted dispatches still read.
    this.#batch.submit();
    // Writes come in whole words, and Dawn crashes on shared memory.
    const isFit = bytes.length % 4 === 0 && bytes.buffer instanceof ArrayBuffer;
    const data = isFit ? bytes : new Uint8Array(roundUp(bytes.length, 4));
    if (!isFit) data.set(bytes);
    this.#watchdog.watch(() =>
      this.device.queue.writeBuffer(handle, 0, data as Uint8Array<ArrayBuffer>),
    );
  }

  async read({ handle }: Buffer, byteOffset: number, byteLength: number): Promise<ArrayBuffer> {
    const skipped = byteOffset % 4;
    const staging = this.#createBuffer(
      roundUp(skipped + byteLength, 4),
      BUFFER.MAP_READ | BUFFER.COPY_DST,
    );
    this.#batch.copy(handle, byteOffset - skipped, staging);
    this.#batch.submit();
    try {
      return await this.#wait(staging.mapAsync(MAP_READ_MODE), () =>
        staging.getMappedRange().slice(skipped, skipped + byteLength),
      );
    } finally {
      staging.destroy();
    }
  }

  compile(code: string, kernel: Kernel): Program {
    const { device } = this;
    const written = memoriesWritten(kernel);
    const bindings: GPUBufferBindingLayout[] = [
      { type: "uniform", hasDynamicOffset: true },
      ...kernel.buffers.map(
        (buffer) => ({ type: written.has(buffer) ? "storage" : "read-only-storage" }) as const,
      ),
    ];
    const create = (): Program => {
      // An automatic layout would drop the bindings that the code does not use.
      const entries = bindings.map((buffer, binding) => ({
        binding,
        visibility: COMPUTE_STAGE,
        buffer,
      }));
      const layout = device.createBindGroupLayout({ entries });
      const pipeline = device.createComputePipeline({
        label: kernel.name,
        layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
        compute: { module: device.createShaderModule({ label: kernel.name, code }) },
      });
      return {
        id: this.#ids++,
        pipeline,
        layout,
        argumentBytes: roundUp(kernel.argumentBytes, 16),
      };
    };
    const blame = (log: string): GpuArrayError => new CompileError(kernel.name, log, code);
    return this.#watchdog.watch(
      () => this.#watchdog.watch(create, "validation", blame),
      "internal",
      blame,
    );
  }

  release(): void {
    this.#bindGroups.clear();
  }

  launch(program: Program, buffers: readonly Buffer[], args: Uint8Array, groups: Grid): void {
    this.#watchdog.throwIfFailed();
    this.#batch.dispatch(program.pipeline, this.#bindGroup(program, buffers), args, groups);
  }

  flush(): void {
    this.#batch.submit();
  }

  synchronize(): Promise<void> {
    this.#batch.submit();
    return this.#wait(this.device.queue.onSubmittedWorkDone(), () => undefined);
  }

  dispose(): void {
    this.#batch.submit();
    this.#isDisposed = true;
    if (this.#waits === 0) this.device.destroy();
  }

  #createBuffer(size: number, usage: number): GPUBuffer {
    this.#watchdog.throwIfFailed();
    const blame = (message: string): GpuArrayError =>
      new OutOfMemoryError(
        `WebGPU had no room for ${size} bytes. Free temporaries with device.scope, and open the ` +
          `device again with a memoryLimit, which fails early and leaves it usable. ${message}`,
      );
    return this.#watchdog.watch(
      () => this.device.createBuffer({ size, usage }),
      "out-of-memory",
      blame,
    );
  }

  #bindGroup(program: Program, buffers: readonly Buffer[]): GPUBindGroup {
    let key = String(program.id);
    for (const { id } of buffers) key += ` ${id}`;
    const known = this.#bindGroups.get(key);
    if (known) return known;
    if (this.#bindGroups.size >= MOST_BIND_GROUPS) this.#bindGroups.clear();
    const resources = [
      { buffer: this.#batch.ring, size: program.argumentBytes },
      ...buffers.map(({ handle }) => ({ buffer: handle })),
    ];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const bindGroup = this.device.createBindGroup({ layout: program.layout, entries });
    this.#bindGroups.set(key, bindGroup);
    return bindGroup;
  }

  /** The last wait on a disposed device is the one to destroy it. */
  async #wait<T>(done: Promise<unknown>, finish: () => T): Promise<T> {
    this.#waits++;
    try {
      await this.#watchdog.confirm(done);
      return finish();
    } finally {
      if (--this.#waits === 0 && this.#isDisposed) this.device.destroy();
    }
  }
}
