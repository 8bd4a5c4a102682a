import type { RawArguments, RawTemplate, Template, Traced } from "../api/launch.js";
import {
  PRODUCT_ARGUMENTS,
  type Backend,
  type Compilation,
  type MatrixProduct,
} from "../backend/contract.js";
import { CompileError } from "../errors.js";
import { Builder, buildKernel, builtin } from "../ir/builder.js";
import { when } from "../ir/control.js";
import type { Extension, Grid, Kernel, Memory, Target } from "../ir/nodes.js";
import { limitUnrolling } from "../ir/unrolling.js";
import { flatten, memoriesRead, memoriesWritten } from "../ir/walk.js";
import { Binder, type Field } from "./binding.js";
import { checkLimits, FragmentsRefused, ProgramLimitError, sharedBytesOf } from "./limits.js";
import { describe, type Signature } from "./signature.js";
import { Trie } from "./trie.js";
import { buildRawKernel } from "./verbatim.js";

/** One text of a kernel. Programs that print alike share it. */
export interface Code {
  /** Empty for a vendor library's. */
  readonly source: string;
  /** Until it is compiled. */
  kernel?: Kernel;
  handle?: unknown;
  readonly groupSize: number;
  /** Of a raw kernel, from a compiler that reports late. */
  verdict?: Promise<CompileError | undefined>;
}

/** A traced kernel, and what a launch must supply to it. */
export interface Program {
  readonly name: string;
  readonly code: Code;
  readonly sharedBytes?: number;
  readonly argumentBytes: number;
  readonly fields: readonly Field[];
  /** For each buffer, the leaf of the arguments that it belongs to. */
  readonly buffers: readonly { readonly leaf: number; readonly use: Use }[];
}

/** `"replaces"` stores to every element of the array and reads none. */
export type Use = "reads" | "changes" | "replaces";

/** The fields of a backend's matrix product, for the leaves a, b, c, alpha and beta. */
const PRODUCT_FIELDS = (["a", "b", "c", "alpha", "beta"] as const).map((name, leaf): Field => {
  const byteOffset = PRODUCT_ARGUMENTS[name];
  if (leaf < 3)
    return { leaf, is: "offset", dtype: "int64", parts: [{ type: "int64", byteOffset }] };
  const parts = [0, 8].map((part) => ({ type: "float64" as const, byteOffset: byteOffset + part }));
  return { leaf, is: "scalar", dtype: "complex128", parts };
});

/** A launch's own arguments, and the two numbers that fold its groups into a grid. */
export interface GridArguments<Args> {
  readonly groups: number;
  readonly gridWidth: number;
  readonly args: Args;
}

/** Reached only by programs that keep making different kernels. */
const MOST_PROGRAMS = 8192;

const compilationsOf = (codes: readonly Code[]): Compilation[] =>
  [...new Set(codes)].flatMap(({ source, kernel }) => (kernel ? [{ source, kernel }] : []));

/** Traces each specialisation of a template once, and compiles each text once. */
export class ProgramCache {
  compiles = 0;
  /** Plans from an earlier one must not be used. */
  epoch = 0;
  /** Above 0 while calls run in the middle of a trace, whose programs they must not drop. */
  holds = 0;
  /** A definition that is made anew for each call takes its entries with it. */
  #byKey = new Trie<unknown>();
  readonly #bySource = new Map<string, Code>();
  readonly #pins = new Map<unknown, { count: number; isEvicted: boolean }>();

  constructor(
    private readonly backend: Backend,
    /** The device's, less any fragments that its compiler has rejected. */
    public target: Target,
    private readonly longestUnroll: number,
  ) {}

  get isFull(): boolean {
    return this.holds === 0 && this.#bySource.size > MOST_PROGRAMS;
  }

  /** No plan may be used afterwards. */
  clear(): void {
    this.epoch++;
    for (const { handle, kernel } of this.#bySource.values()) {
      if (kernel) continue;
      const pin = this.#pins.get(handle);
      if (pin) pin.isEvicted = true;
      else this.backend.release(handle);
    }
    this.#bySource.clear();
    this.#byKey = new Trie();
  }

  /** Keeps a program's handle usable through any `clear`, until as many calls of `unpin`. */
  pin(handle: unknown): void {
    const pin = this.#pins.get(handle);
    if (pin) pin.count++;
    else this.#pins.set(handle, { count: 1, isEvicted: false });
  }

  unpin(handle: unknown): void {
    const pin = this.#pins.get(handle);
    if (!pin || --pin.count > 0) return;
    this.#pins.delete(handle);
    if (pin.isEvicted) this.backend.release(handle);
  }

  /** What `find` gave the first time for such a key. */
  recall<T>(key: unknown, find: () => T): T {
    const identities: object[] = [];
    const text = describe(key, identities);
    const entry = identities
      .reduce<Trie<unknown>>((at, own) => at.nextWeakly(own), this.#byKey)
      .next(text);
    return (entry.value ??= find()) as T;
  }

  get<Args, Spec>(
    operation: string,
    template: Template<Args, Spec>,
    launch: { args: GridArguments<Args>; spec: Spec; groupSize: number },
    { indexDType, text, identities }: Signature,
  ): Program {
    const { spec, groupSize } = launch;
    return this.recall([template.body, spec, groupSize, indexDType, text, identities], () => {
      const binder = new Binder(indexDType);
      const kernel = buildKernel(operation, template.name, this.target, groupSize, () => {
        const { groups, gridWidth, args } = binder.bind(launch.args) as Traced<
          GridArguments<unknown>
        >;
        const group = gridWidth.mul(builtin("groupY")).add(builtin("groupX"));
        when(group.lt(groups), () =>
          template.body(new Builder(groupSize, group), args as Traced<Args>, spec),
        );
      });
      return this.#print(operation, template.name, kernel, binder, template.fills);
    });
  }

  getRaw(
    template: RawTemplate,
    args: RawArguments,
    groupShape: Grid,
    { indexDType, text, identities }: Signature,
  ): Program {
    return this.recall([template.sources, groupShape, indexDType, text, identities], () => {
      const binder = new Binder(indexDType);
      const kernel = buildRawKernel(
        template,
        { ...this.backend.description, target: this.target },
        groupShape,
        binder,
        args,
      );
      return this.#print(template.name, template.name, kernel, binder);
    });
  }

  /** The backend's own program for a product, if it has one. */
  accelerated(product: MatrixProduct, isBetaZero: boolean): Program | undefined {
    const key = describe(product);
    const known = this.#bySource.get(key);
    const code = known ?? { source: "", handle: this.backend.accelerate?.(product), groupSize: 0 };
    if (code.handle === undefined) return undefined;
    this.#bySource.set(key, code);
    const uses: Use[] = ["reads", "reads", isBetaZero ? "replaces" : "changes"];
    const buffers = uses.map((use, leaf) => ({ leaf, use }));
    const name = `${this.backend.description.vendorBlas ?? "vendor"} gemm`;
    return { name, code, argumentBytes: PRODUCT_ARGUMENTS.bytes, fields: PRODUCT_FIELDS, buffers };
  }

  /** Gives each code its handle. The backend may work on them side by side. */
  compile(operation: string, codes: readonly Code[]): void {
    const compilations = compilationsOf(codes);
    if (compilations.length > 1) this.backend.precompile?.(compilations);
    for (const code of new Set(codes)) {
      const { source, kernel, groupSize } = code;
      if (kernel) {
        code.handle = this.#compile(source, kernel);
        code.verdict = kernel.verbatim && this.backend.verdict?.(code.handle);
        code.kernel = undefined;
        this.compiles++;
      }
      const largest = (source ? this.backend.largestGroup?.(code.handle) : undefined) ?? Infinity;
      if (groupSize > largest) throw new ProgramLimitError(operation, groupSize, largest);
    }
  }

  /** Makes `compile` quick, off the main thread where the backend can. */
  async precompile(codes: readonly Code[]): Promise<void> {
    const compilations = compilationsOf(codes);
    if (compilations.length > 0) await this.backend.precompileAsync?.(compilations);
  }

  #compile(source: string, kernel: Kernel): unknown {
    try {
      return this.backend.compile(source, kernel);
    } catch (error) {
      const step = flatten((kernel as Kernel<Extension>).body).find((s) => s.kind === "fragment");
      if (!step || !(error instanceof CompileError)) throw error;
      const refused = describe(step.fragment.shape);
      const fragments = this.target.fragments?.filter((shape) => describe(shape) !== refused);
      this.target = { ...this.target, fragments };
      throw new FragmentsRefused();
    }
  }

  #print(operation: string, name: string, traced: Kernel, binder: Binder, fills = false): Program {
    const kernel = this.target.withoutDoubles?.(operation, traced) ?? traced;
    checkLimits(operation, kernel, this.backend.description.limits);
    const source = this.backend.print(limitUnrolling(kernel, this.longestUnroll));
    // Definitions that are made anew for each call still share their code, by its text.
    const code = this.#bySource.get(source) ?? { source, kernel, groupSize: kernel.groupSize };
    this.#bySource.set(code.source, code);
    const [read, written] = [memoriesRead(kernel), memoriesWritten(kernel)];
    const useOf = (buffer: Memory): Use =>
      !written.has(buffer) ? "reads" : fills && !read.has(buffer) ? "replaces" : "changes";
    return {
      name,
      code,
      sharedBytes: kernel.verbatim ? undefined : sharedBytesOf(kernel),
      argumentBytes: kernel.argumentBytes,
      fields: binder.fields,
      buffers: binder.bufferLeaves.map((leaf, i) => ({ leaf, use: useOf(kernel.buffers[i]) })),
    };
  }
}
