// Gradients, against central differences of the same function in float64 on the reference device.
import {
  ArgumentError,
  grad,
  jit,
  sin,
  type FloatDType,
  type GpuArray,
  type Shape,
} from "../index.js";
import { HostArray, range } from "./host-array.js";
import { download, VIEWS } from "./placement.js";
import { Random } from "./random.js";
import type { Trial } from "./trial.js";

/** Its arguments may have any float dtype. Results that are no floats are ignored. */
export type Differentiable = (...arrays: GpuArray[]) => GpuArray | readonly GpuArray[];

export interface GradientCheck {
  readonly label?: string;
  readonly dtype?: FloatDType;
  readonly order?: 1 | 2;
  /** Whether every gradient may be 0, which otherwise shows a check that could not fail. */
  readonly mayBeFlat?: boolean;
}

/** Small enough that a kink seldom lies within it. Rounding then costs the differences about 10⁻¹⁰. */
const STEP = 2 ** -20;

/** The error allowed, beside the largest element of all the gradients, or 1 if that is less. */
const TOLERANCES = { float16: 2 ** -6, float32: 2 ** -15, float64: 2 ** -22 };

/** The results, weighted by multiples of 1/8, which every dtype holds. */
function weighted(fn: Differentiable, seed: number): (...arrays: GpuArray[]) => GpuArray {
  return (...arrays) => {
    const random = new Random(seed, "weights");
    const results = [fn(...arrays)].flat().filter(({ dtype }) => dtype.startsWith("float"));
    const terms = results.map((y) => {
      const weights = range(y.size).map(() => (random.pick([-1, 1]) * random.integer(2, 9)) / 8);
      return y.mul(y.device.array(weights, { dtype: y.dtype, shape: y.shape })).sum();
    });
    return terms.reduce((a, b) => a.add(b));
  };
}

async function differences(
  t: Trial,
  loss: Differentiable,
  hosts: readonly HostArray[],
): Promise<number[][]> {
  const { reference } = t;
  if (!reference)
    throw new ArgumentError("conformance: a case that checks gradients must set needs.reference.");
  const upload = ({ values, shape }: HostArray): GpuArray =>
    reference.array(values, { dtype: "float64", shape });
  const evaluate = jit(loss);
  const values = reference.scope(() => {
    const arrays = hosts.map(upload);
    return hosts.map((host, i) =>
      host.values.map((x, at) =>
        [STEP, -STEP].map((step) => {
          const moved = new HostArray(
            host.dtype,
            host.shape,
            host.values.with(at, Number(x) + step),
          );
          return (evaluate(...arrays.with(i, upload(moved))) as GpuArray).item();
        }),
      ),
    );
  });
  const slope = async (ends: Promise<unknown>[]): Promise<number> => {
    const [above, below] = (await Promise.all(ends)).map(Number);
    return (above - below) / (2 * STEP);
  };
  return Promise.all(values.map((own) => Promise.all(own.map(slope))));
}

export async function checkGradient(
  t: Trial,
  fn: Differentiable,
  shapes: readonly Shape[],
  { label = "gradient", dtype = "float32", order = 1, mayBeFlat = false }: GradientCheck = {},
): Promise<void> {
  const [seed, argnums] = [t.random.bits(), range(shapes.length)];
  // The sine makes each cotangent depend on the arguments too.
  const curved: Differentiable = (...arrays) =>
    [fn(...arrays)].flat().map((y) => (y.dtype.startsWith("float") ? sin(y.add(0.5)) : y));
  const loss = weighted(order === 1 ? fn : grad(weighted(curved, seed + 1), { argnums }), seed);

  const hosts = shapes.map((shape) => t.random.array(dtype, shape));
  const expected = await differences(t, loss, hosts);
  const largest = Math.max(0, ...expected.flat().map(Math.abs));
  t.assert(
    Number.isFinite(largest) && (mayBeFlat || largest > 1e-3),
    `${label}: the differences are ${largest} at most`,
  );

  const inputs = hosts.map((host) => t.array(host, t.random.pick(VIEWS)));
  using gradients = grad(loss, { argnums })(...inputs);
  const allowed = TOLERANCES[dtype] * Math.max(1, largest);
  for (const [i, gradient] of gradients.entries()) {
    const { values } = await download(gradient);
    t.equal([gradient.dtype, gradient.shape], [dtype, shapes[i]], `${label}: dtype and shape ${i}`);
    const at = expected[i].findIndex(
      (slope, j) => !(Math.abs(Number(values[j]) - slope) <= allowed),
    );
    t.assert(
      at < 0,
      `${label}, order ${order}: element ${at} of argument ${i} has ${Number(values[at])}, but differences give ${expected[i][at]}`,
    );
  }
}
