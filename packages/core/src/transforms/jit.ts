import { checkNotTracing } from "../api/arguments.js";
import { checkFunction } from "../kernels/call.js";
import { withinLimits } from "../runtime/limits.js";
import { Operands } from "../runtime/operands.js";
import { checkNotJitting } from "../runtime/tracer.js";
import { Program } from "./program.js";
import { RetracingWatch } from "./retracing.js";
import { tokenizeArguments } from "./structure.js";
import { TraceCache } from "./trace-cache.js";
import { activeTracing, Tracing } from "./tracing.js";

/** A function that `jit` has compiled. */
export type Jitted<F extends (...args: never[]) => unknown> = F & {
  /** Traces and compiles it for such arguments, without running it, and off the main thread where the driver allows. */
  prepare(...args: Parameters<F>): Promise<void>;
};

/** What a function gave that used no device, and so has no program. */
interface Plain {
  readonly value: unknown;
}

class Compiler {
  readonly #cache: TraceCache;
  readonly #retracing: RetracingWatch;

  constructor(
    private readonly name: string,
    private readonly fn: (...args: unknown[]) => unknown,
  ) {
    this.#cache = new TraceCache(name);
    this.#retracing = new RetracingWatch(name);
  }

  call(args: unknown[]): unknown {
    // Inside another jitted function, it adds to that one's program.
    const tracing = activeTracing();
    if (tracing) {
      const inline = (): unknown => this.fn.apply(undefined, args);
      return tracing.tape ? tracing.tape.within(this.name, inline) : inline();
    }
    checkNotTracing(this.name);
    const tokens = tokenizeArguments(this.name, args);
    const operands = new Operands();
    const known = this.#cache.find(tokens, operands);
    if (known?.isCompiled) return known.run(operands);
    const program = this.#compile(args, tokens, known);
    return program instanceof Program ? program.run(program.operandsFor(tokens)) : program.value;
  }

  async prepare(args: unknown[]): Promise<void> {
    const tokens = tokenizeArguments(this.name, args);
    const program = this.#cache.find(tokens, new Operands()) ?? this.#trace(args, tokens);
    if (!(program instanceof Program) || program.isCompiled) return;
    await program.precompile();
    this.#compile(args, tokens, program.isCurrent ? program : undefined);
  }

  #compile(args: unknown[], tokens: readonly unknown[], traced?: Program): Program | Plain {
    return withinLimits((maxGroupSize) => {
      const isGood = traced !== undefined && maxGroupSize === undefined;
      const program = isGood ? traced : this.#trace(args, tokens, maxGroupSize);
      if (program instanceof Program) program.compile();
      return program;
    });
  }

  #trace(args: unknown[], tokens: readonly unknown[], maxGroupSize?: number): Program | Plain {
    const tracing = new Tracing(this.name, maxGroupSize);
    try {
      const outcome = tracing.call(this.fn, args);
      if (!tracing.home) return outcome;
      const program = new Program(this.name, tracing, tracing.home, tokens, outcome);
      this.#cache.store(tokens, program);
      this.#retracing.note(tokens);
      return program;
    } catch (error) {
      for (const constant of tracing.constants.values()) constant.dispose();
      throw error;
    } finally {
      tracing.end();
    }
  }
}

/**
 * Compiles a function of arrays into as few kernels as it can. A call gives what
 * `device.scope(() => fn(...args))` gives, but `fn` itself runs only once for each kind of arguments.
 *
 * @example
 * const standardize = jit((x: GpuArray) => {
 *   const d = x.sub(x.mean({ axis: -1, keepdims: true }));
 *   return d.div(sqrt(d.mul(d).mean({ axis: -1, keepdims: true })));
 * });
 * using y = standardize(x); // one launch, and no temporaries to free
 */
export function jit<F extends (...args: never[]) => unknown>(fn: F): Jitted<F> {
  checkFunction("jit", "the argument", fn);
  const compiler = new Compiler(fn.name || "jit", fn as unknown as (...args: unknown[]) => unknown);
  const prepare = (...args: unknown[]): Promise<void> => {
    checkNotTracing("prepare");
    checkNotJitting("prepare");
    return compiler.prepare(args);
  };
  return Object.assign((...args: unknown[]) => compiler.call(args), {
    prepare,
  }) as unknown as Jitted<F>;
}
