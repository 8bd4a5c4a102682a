import { blas, type GpuArray } from "@gpuarray/core";

type Vector = GpuArray<"float32">;

/**
 * Solves a · x = b for a symmetric positive definite band matrix in LAPACK's storage, until the
 * residual is `tolerance` of b. Scalars stay on the device, so only the occasional check waits.
 */
export async function solveBanded(
  ab: GpuArray<"float32">,
  b: Vector,
  tolerance: number,
): Promise<Vector> {
  const STEPS_PER_CHECK = 10;
  const { device } = b;
  const width = (ab.shape[0] - 1) / 2;
  using x = device.zeros(b.shape);
  using residual = b.copy();
  using direction = b.copy();
  using squared = blas.dot(b, b);

  const step = (): void => {
    const image = blas.gbmv(ab, direction, { kl: width, ku: width });
    const alpha = squared.div(blas.dot(direction, image));
    blas.axpy(direction, { alpha, out: x });
    blas.axpy(image, { alpha: alpha.neg(), out: residual });
    const next = blas.dot(residual, residual);
    direction.assign(blas.axpy(direction, { alpha: next.div(squared), out: residual.copy() }));
    squared.assign(next);
  };

  const initial = await squared.item();
  if (initial === 0) return x.copy();
  // Recording runs the first steps. A scope for each lets them share their temporaries.
  using steps = device.record(() => {
    for (let i = 0; i < STEPS_PER_CHECK; i++) device.scope(step);
  });
  const goal = tolerance ** 2 * initial;
  const mostRounds = b.size / STEPS_PER_CHECK;
  for (let round = 1; round < mostRounds && (await squared.item()) > goal; round++) steps.replay();
  return x.copy();
}
