import { checkInteger, checkNotSpread, checkOptions } from "../api/arguments.js";
import { DISPOSE, INTERNALS, type DTypeOption } from "../api/array.js";
import type {
  ArrayOptions,
  CreateOptions,
  Device,
  DeviceInfo,
  DeviceOptions,
  DeviceStats,
  MemoryUsage,
  SoftwareFloat64,
} from "../api/device.js";
import { resolveProfile, type ProfileFinder } from "../api/profile.js";
import type { RandomGenerator, RandomOptions } from "../api/random.js";
import type { Recording, Timings } from "../api/recording.js";
import type { Backend } from "../backend/contract.js";
import { DTYPES } from "../dtype/dtypes.js";
import { ArgumentError, show, type GpuArrayError } from "../errors.js";
import { hasDType } from "../ir/machine.js";
import type { Target } from "../ir/nodes.js";
import type { Definition } from "../kernels/custom/definition.js";
import { array, empty, eye, full } from "../ops/arrays/creation.js";
import { arange, linspace } from "../ops/arrays/ranges.js";
import { PhiloxGenerator } from "../ops/random/generator.js";
import { profile } from "../runtime/profiler.js";
import { record } from "../runtime/recording.js";
import { checkNotJitting } from "../runtime/tracer.js";
import { homeOf, typed } from "./array.js";
import { DeviceContext } from "./context.js";
import type { Extender } from "./software-float64.js";

type Shaped = [shape: unknown, options?: CreateOptions];

class OpenedDevice implements Device {
  declare [Symbol.dispose]: () => void;
  readonly lost: Promise<GpuArrayError>;
  readonly #backend: Backend;
  readonly #context: DeviceContext;

  constructor(
    readonly info: DeviceInfo,
    backend: Backend,
    target: Target,
    memoryLimit: number,
  ) {
    this.lost = backend.lost;
    this.#backend = backend;
    this.#context = new DeviceContext(this, info, backend, target, memoryLimit);
  }

  get [INTERNALS](): DeviceContext {
    return this.#context;
  }

  array(data: unknown, options?: ArrayOptions): never {
    return typed(array(this.#context, data, options));
  }
  empty(...args: Shaped): never {
    checkNotSpread("empty", args);
    return typed(empty("empty", this.#context, args[0], args[1]));
  }
  zeros(...args: Shaped): never {
    checkNotSpread("zeros", args);
    return typed(full("zeros", this.#context, args[0], 0, args[1]));
  }
  ones(...args: Shaped): never {
    checkNotSpread("ones", args);
    return typed(full("ones", this.#context, args[0], 1, args[1]));
  }
  full(shape: unknown, value: unknown, options?: CreateOptions): never {
    return typed(full("full", this.#context, shape, value, options));
  }
  eye(n: number, options?: CreateOptions): never {
    return typed(eye(this.#context, n, options));
  }
  arange(...args: unknown[]): never {
    return typed(arange(this.#context, args));
  }
  linspace(start: number, stop: number, count: number, options?: DTypeOption): never {
    return typed(linspace(this.#context, start, stop, count, options));
  }
  random(options?: RandomOptions): RandomGenerator {
    return new PhiloxGenerator(this.#context, options);
  }

  compile(definition: unknown): never {
    this.#context.memory.checkOpen("compile");
    // It brings its own compiler, which a bundle without custom kernels then leaves out.
    const kernel = (definition as Partial<Definition> | undefined)?.compiledFor?.(this.#context);
    if (kernel) return kernel as never;
    throw new ArgumentError(
      `compile: expected what kernel or rawKernel returns, not ${show(definition)}.`,
    );
  }

  scope<T>(fn: () => T): T {
    return this.#context.memory.scope(fn);
  }

  record<T>(fn: () => T): Recording<T> {
    return record(this.#context, fn);
  }

  profile<T>(fn: () => T): Promise<Timings<Awaited<T>>> {
    return profile(this.#context, fn);
  }

  flush(): void {
    this.#context.memory.checkOpen("flush");
    this.#backend.flush();
  }

  synchronize(): Promise<void> {
    // Nothing in a jitted function could await a rejection.
    checkNotJitting("synchronize");
    return this.#synchronize();
  }

  async #synchronize(): Promise<void> {
    this.#context.memory.checkOpen("synchronize");
    await Promise.all([this.#backend.synchronize(), this.#context.faults.reportNext()]);
  }

  memory(): MemoryUsage {
    return this.#context.memory.pool.usage();
  }

  stats(): DeviceStats {
    const { executor, programs } = this.#context;
    return {
      launches: executor.launches,
      compiles: this.#backend.compilations ?? programs.compiles,
    };
  }

  dispose(): void {
    if (this.#context.memory.isDisposed) return;
    this.#context.memory.dispose();
    this.#context.wrapped.releaseAll();
    this.#backend.dispose();
  }

  static {
    this.prototype[DISPOSE] = function (this: OpenedDevice) {
      this.dispose();
    };
  }
}

export const contextOf = (operation: string, device: unknown): DeviceContext =>
  homeOf(operation, device) as DeviceContext;

/** `openDevice`'s options, once they are known to hold only the common ones and a backend's `own`. */
export function checkDeviceOptions<T extends DeviceOptions>(
  options: T | undefined,
  ...own: (keyof T & string)[]
): Partial<T> {
  return checkOptions("openDevice", options, [
    "device",
    "profile",
    "memoryLimit",
    "float64",
    ...own,
  ]);
}

function extended(target: Target, float64: SoftwareFloat64 | undefined): Target {
  if (float64 === undefined) return target;
  const { extendTarget } = Object(float64) as Partial<Extender>;
  if (extendTarget) return target.float64 ? target : extendTarget(target);
  throw new ArgumentError(
    `openDevice: float64 must be softwareFloat64, from @gpuarray/core, not ${show(float64)}.`,
  );
}

/**
 * The device for a backend, which it then owns, even if the options turn out to be wrong. In Node,
 * pass `findSavedProfile` too, and the device gets the profile that `gpuarray tune` saved for it.
 */
export function createDevice<Buffer, Program>(
  backend: Backend<Buffer, Program>,
  options: DeviceOptions = {},
  findSaved?: ProfileFinder,
): Device {
  try {
    const { description } = backend;
    const { name, kind, limits, flushesSubnormals, vendorBlas, dialect } = description;
    const target = extended(description.target, options.float64);
    const info: DeviceInfo = Object.freeze({
      backend: description.backend,
      name,
      kind,
      dtypes: Object.freeze(DTYPES.filter((dtype) => hasDType(target, dtype))),
      features: Object.freeze({
        flushesSubnormals,
        softwareFloat64: target !== description.target,
        subgroupSize: target.subgroupSize,
        vendorBlas,
        dialect,
      }),
      limits: Object.freeze({ ...limits }),
      profile: resolveProfile(options.profile, description, findSaved),
    });
    const { memoryLimit = Number.MAX_SAFE_INTEGER } = options;
    return new OpenedDevice(
      info,
      backend,
      target,
      checkInteger("openDevice", "memoryLimit", memoryLimit, 0),
    );
  } catch (error) {
    backend.dispose();
    throw error;
  }
}
