// Gaussian-process regression on noisy samples of a sine, with the length scale that fits them best.
//
//   node examples/gaussian-process/main.js [backend]
import { argmax, diagonal, exp, jit, log, sin, sqrt, take } from "@gpuarray/core";
import { cholesky, choSolve, solveTriangular } from "@gpuarray/linalg";

const [SAMPLES, NOISE] = [60, 0.1];

/** For one length scale, or for a batch of them. */
function covariance(x, y, scale) {
  const distance = x
    .slice(":", null)
    .sub(y)
    .div(scale.slice("...", null, null));
  return exp(distance.mul(distance).mul(-0.5));
}

const factorOf = (x, scale) =>
  cholesky(covariance(x, x, scale).add(x.device.eye(x.size).mul(NOISE ** 2)));

/** The logarithm of the data's likelihood under each of `scales`, less a constant. */
const evidence = jit((x, y, scales) => {
  const factor = factorOf(x, scales);
  const misfit = choSolve(factor, y).mul(y).sum({ axis: -1 });
  return misfit.mul(-0.5).sub(log(diagonal(factor, { axis1: -2, axis2: -1 })).sum({ axis: -1 }));
});

const predict = jit((x, y, scale, at) => {
  const [factor, across] = [factorOf(x, scale), covariance(x, at, scale)];
  const known = solveTriangular(factor, across, { upper: false });
  return {
    mean: choSolve(factor, y).matmul(across),
    deviation: sqrt(known.mul(known).sum({ axis: 0 }).neg().add(1)),
  };
});

const { openDevice } = await import(`@gpuarray/${process.argv[2] ?? "cpu"}`);
const device = await openDevice();

const random = device.random({ seed: 1 });
const x = random.uniform(SAMPLES, { low: 0, high: 10 });
const y = sin(x).add(random.normal(SAMPLES, { scale: NOISE }));
const scales = device.array([0.1, 0.25, 0.5, 1, 2, 4, 8]);
const scale = take(scales, argmax(evidence(x, y, scales)));

const at = device.linspace(1, 13, 5);
const { mean, deviation } = predict(x, y, scale, at);
const [places, means, deviations] = await Promise.all(
  [at, mean, deviation].map((own) => own.toArray()),
);
console.log(`The best length scale is ${await scale.item()}. The samples end at 10.`);
for (const [i, place] of places.entries()) {
  const [truth, guess, doubt] = [Math.sin(place), means[i], deviations[i]].map((own) =>
    own.toFixed(2),
  );
  console.log(`sin(${place}) = ${truth}, predicted ${guess} ± ${doubt}`);
}
device.dispose();
