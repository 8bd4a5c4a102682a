// What the cases run with: random matrices, uploads that are freed at the end, and expectations.
import { isdtype, type Complex, type Device, type DType, type GpuArray } from "@gpuarray/core";
import type { CaseContext, ConformanceCase } from "@gpuarray/core/conformance";
import { csr, type CsrMatrix } from "../index.js";
import { indptrOf, listOf, type HostMatrix } from "./host-matrix.js";

type ErrorClass = new (message: string) => Error;

export class Trial {
  readonly device: Device;
  readonly assert: CaseContext["assert"];
  readonly #owned: { dispose(): void }[] = [];
  #state: number;

  constructor(
    { device, seed, assert }: CaseContext,
    readonly dtype: DType,
  ) {
    this.device = device;
    this.assert = assert;
    this.#state = seed;
  }

  own<T extends { dispose(): void }>(resource: T): T {
    this.#owned.push(resource);
    return resource;
  }

  release(): void {
    for (const resource of this.#owned.splice(0)) resource.dispose();
  }

  /** In [0, 1). */
  uniform(): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return this.#state / 2 ** 32;
  }

  below(count: number): number {
    return Math.floor(count * this.uniform());
  }

  /** A small integer that the dtype holds, so that sums are exact in any order. */
  value(dtype = this.dtype): Complex {
    if (dtype === "bool") return { re: this.below(2), im: 0 };
    const part = (): number => this.below(7) - (isdtype(dtype, "unsigned integer") ? 0 : 3);
    return { re: part(), im: isdtype(dtype, "complex floating") ? part() : 0 };
  }

  values(count: number, dtype = this.dtype): Complex[] {
    return listOf(count, () => this.value(dtype));
  }

  /** Its rows have the given lengths, with columns in no order, which may repeat. */
  sample(lengths: readonly number[], columns: number): HostMatrix {
    const entries = lengths.flatMap((length, row) =>
      listOf(length, () => ({ row, column: this.below(columns), ...this.value() })),
    );
    return { shape: [lengths.length, columns], entries };
  }

  integers(values: readonly number[]): GpuArray<"int32"> {
    return this.own(this.device.array(values, { dtype: "int32" }));
  }

  array(values: readonly (Complex | number)[], dtype = this.dtype): GpuArray {
    const isComplex = isdtype(dtype, "complex floating");
    const elements = values.map((x) => (typeof x === "number" || isComplex ? x : x.re));
    if (isComplex || isdtype(dtype, "real floating"))
      return this.own(this.device.array(elements, { dtype }));
    // A cast wraps what is too large, as arithmetic does.
    return this.own(this.integers(elements as number[]).astype(dtype));
  }

  matrix(host: HostMatrix): CsrMatrix {
    const { shape, entries } = host;
    const [indices, indptr] = [entries.map(({ column }) => column), indptrOf(host)].map((list) =>
      this.integers(list),
    );
    return this.own(csr({ data: this.array(entries), indices, indptr, shape }));
  }

  /** `found`, which this frees in the end, has these row-major elements exactly, and the dtype. */
  async expect(
    label: string,
    found: GpuArray,
    elements: readonly (Complex | number)[],
    { dtype = this.dtype, shape = [elements.length] as readonly number[] } = {},
  ): Promise<void> {
    const [form, wantedForm] = [this.own(found), { dtype, shape }].map(
      (x) => `${x.dtype} [${x.shape.join()}]`,
    );
    this.assert(form === wantedForm, `${label}: expected ${wantedForm}, got ${form}`);
    const [got, wanted] = [await found.data(), await this.array(elements, dtype).data()];
    const at = wanted.findIndex((x, i) => x !== got[i] && !Object.is(x, got[i]));
    this.assert(at < 0, `${label}: expected ${wanted[at]} at ${at}, got ${got[at]}`);
  }

  async expectError(kind: ErrorClass, pattern: RegExp, attempt: () => unknown): Promise<void> {
    const error = await Promise.resolve()
      .then(attempt)
      .then(
        () => "no error",
        (thrown: unknown) => thrown,
      );
    this.assert(
      error instanceof kind && pattern.test(error.message),
      `expected ${kind.name} matching ${String(pattern)}, got ${String(error)}`,
    );
    // Each wait for the device reports one late error again.
    while (
      await this.device.synchronize().then(
        () => false,
        (late) => late instanceof kind,
      )
    );
  }
}

interface Setting extends Pick<ConformanceCase, "tier" | "profile"> {
  readonly dtype?: DType;
}

export const QUICK: Setting = { tier: "quick", profile: "gpu" };
export const FULL: Setting = { tier: "full", profile: "gpu" };

/** A case that also fails if it leaves memory behind. */
export const caseOf = (
  name: string,
  { dtype = "float32", ...setting }: Setting,
  run: (t: Trial) => Promise<void>,
): ConformanceCase => ({
  name: `sparse: ${name}`,
  ...setting,
  needs: { dtypes: [dtype] },
  async run(context) {
    const [t, { live }] = [new Trial(context, dtype), context.device.memory()];
    await run(t).finally(() => t.release());
    // It may fall, as the garbage collector frees what other cases have left on the device.
    const growth = t.device.memory().live - live;
    t.assert(growth <= 0, `${growth} bytes were left behind`);
  },
});
