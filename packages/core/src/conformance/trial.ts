import {
  elementwise,
  IndexError,
  type Device,
  type DeviceOptions,
  type DType,
  type GpuArray,
  type OpenDevice,
  type Shape,
  type Value,
} from "../index.js";
import { matches, type Tolerance } from "./comparison.js";
import { coordinatesOf, HostArray } from "./host-array.js";
import { InputLog, showLayout, type Focus } from "./inputs.js";
import { showElement } from "./numbers.js";
import { download, place, poisonOf, type Placed, type ViewKind } from "./placement.js";
import type { Random } from "./random.js";

export interface Expectation extends Tolerance {
  /** Names the check in a failure. */
  readonly label?: string;
  /** Shown in a failure, at the same coordinates. */
  readonly inputs?: readonly HostArray[];
}

/** A traced function, its exact results for the same inputs, and the error that it may have. */
export interface Formula extends Tolerance {
  readonly label: string;
  readonly traced: (...values: Value[]) => Value;
  readonly expected: HostArray;
}

type ErrorClass = abstract new (...args: never[]) => Error;

/**
 * One run of one case. A failed check is noted and the case goes on, so that a report shows all
 * that is wrong. Every array from `array` and `output` has its guard cells checked at the end.
 */
export class Trial {
  readonly failures: string[] = [];
  checks = 0;
  readonly #placed: Placed[] = [];
  readonly #opened: Device[] = [];
  readonly #inputs = new InputLog();
  readonly #stopWatching: () => void;

  constructor(
    readonly device: Device,
    readonly random: Random,
    private readonly openDevice: OpenDevice,
    readonly reference?: Device,
  ) {
    this.#stopWatching = this.#inputs.watch(device);
  }

  /** Another device of the same backend, which closes with the case. */
  async open(options?: DeviceOptions): Promise<Device> {
    const device = await this.openDevice(options);
    this.#opened.push(device);
    this.#inputs.watch(device);
    return device;
  }

  /** Host data on the device, as a view of some kind. */
  array<D extends DType = DType>(host: HostArray, kind: ViewKind = "contiguous"): GpuArray<D> {
    const placed = place(this.device, host, kind);
    this.#placed.push(placed);
    this.#inputs.narrowTo(placed.view, host);
    return placed.view as GpuArray<D>;
  }

  /** A poisoned view to pass as `out`. */
  output<D extends DType>(dtype: D, shape: Shape, kind: ViewKind = "contiguous"): GpuArray<D> {
    const poison = HostArray.from(dtype, shape, () => poisonOf(dtype));
    const view = this.array<D>(poison, kind);
    this.#inputs.narrowTo(view);
    return view;
  }

  assert(condition: boolean, message: string, focus?: Focus): void {
    this.checks++;
    this.#inputs.markCheck();
    if (!condition) this.fail(message, focus);
  }

  /** Notes a failure, with the inputs that the case made last. */
  fail(message: string, focus?: Focus): void {
    this.failures.push([message, ...this.#inputs.show(focus)].join("\n  "));
  }

  /** Compares plain data by value. NaN equals itself, and 0 differs from -0. */
  equal(actual: unknown, expected: unknown, label = "value"): void {
    const [got, wanted] = [showElement(actual), showElement(expected)];
    this.assert(got === wanted, `${label}: expected ${wanted}, got ${got}`);
  }

  /** Compares an array's nested elements with a known answer, exactly. */
  async holds(array: GpuArray, expected: unknown, label?: string): Promise<void> {
    this.equal(await array.toArray(), expected, label);
  }

  /** Compares an array's dtype, shape and elements with an exact result. */
  async expect(array: GpuArray, expected: HostArray, expectation: Expectation = {}): Promise<void> {
    const { label = "result", inputs = [], absolute = 0 } = expectation;
    const { dtype, shape, values } = await download(array);
    const before = this.failures.length;
    this.equal([dtype, shape], [expected.dtype, expected.shape], `${label}'s dtype and shape`);
    if (this.failures.length > before) return;

    const { flushesSubnormals } = this.device.info.features;
    const wrong = values.flatMap((actual, i) => {
      const allowance = {
        ...expectation,
        flushesSubnormals,
        absolute: typeof absolute === "number" ? absolute : absolute.values[i],
      };
      return matches(actual, expected.values[i], dtype, allowance) ? [] : [i];
    });
    const examples = wrong.slice(0, 3).map((i) => {
      const at = coordinatesOf(i, shape);
      const given =
        inputs.length > 0 ? ` for ${showElement(inputs.map((input) => input.at(...at)))}` : "";
      return `at ${showElement(at)}${given} expected ${showElement(expected.values[i])}, got ${showElement(values[i])}`;
    });
    this.assert(
      wrong.length === 0,
      `${label}: ${wrong.length} of ${values.length} are wrong; ${examples.join("; ")}`,
      { shape, position: wrong[0] },
    );
  }

  /** Checks formulas of the same inputs, several to a kernel, since compiling takes the time. */
  async expectFormulas(inputs: readonly HostArray[], formulas: readonly Formula[]): Promise<void> {
    const arrays = inputs.map((input) => this.array(input));
    const most = Math.min(14, this.device.info.limits.maxBuffers - inputs.length);
    for (let first = 0; first < formulas.length; first += most) {
      const some = formulas.slice(first, first + most);
      const fused = elementwise(
        (...values: Value[]) => some.map(({ traced }) => traced(...values)),
        { name: "formulas" },
      );
      using results = fused(...arrays);
      for (const [i, formula] of some.entries())
        await this.expect(results[i], formula.expected, { inputs, ...formula });
    }
  }

  throws(kind: ErrorClass, pattern: RegExp, attempt: () => unknown): void {
    try {
      attempt();
      this.#expectError(kind, pattern, "no error");
    } catch (error) {
      this.#expectError(kind, pattern, error);
    }
  }

  async rejects(kind: ErrorClass, pattern: RegExp, promise: Promise<unknown>): Promise<void> {
    this.#expectError(
      kind,
      pattern,
      await promise.then(
        () => "no error",
        (error: unknown) => error,
      ),
    );
  }

  /** Checks that nothing was stored outside any view, and frees the views. */
  async checkGuards(): Promise<void> {
    for (const { base, view, positions } of this.#placed) {
      // An array that a late error has reached cannot be read; its case checks that itself.
      const cells = await download(base).catch((error: unknown) => {
        if (!(error instanceof IndexError)) throw error;
      });
      base.dispose();
      const inside = new Set(positions);
      const poison = showElement(poisonOf(base.dtype));
      const stray =
        cells?.values.findIndex((cell, i) => !inside.has(i) && showElement(cell) !== poison) ?? -1;
      if (stray < 0) continue;
      this.failures.push(
        `a guard cell changed at ${stray}, beside the view ${showLayout(view)}: ` +
          `expected ${poison}, got ${showElement(cells?.values[stray])}`,
      );
    }
  }

  /** Closes the devices that the case opened, however it ended. */
  close(): void {
    this.#stopWatching();
    for (const device of this.#opened) device.dispose();
  }

  #expectError(kind: ErrorClass, pattern: RegExp, error: unknown): void {
    const isExpected = error instanceof kind && pattern.test(error.message);
    this.assert(
      isExpected,
      `expected ${kind.name} matching ${String(pattern)}, got ${String(error)}`,
    );
  }
}
