// Gaussian-process regression on noisy samples of a sine, which fits its own length scale by gradient ascent.
//
//   node examples/gaussian-process/main.js [backend]
import { diagonal, exp, grad, jit, log, sin, sqrt } from "@gpuarray/core";
import { cholesky, choSolve, solveTriangular } from "@gpuarray/linalg";

const [SAMPLES, NOISE] = [60, 0.1];
const [STEPS, RATE] = [60, 0.01];

function covariance(x, y, scale) {
  const distance = x.slice(":", null).sub(y).div(scale);
  return exp(distance.mul(distance).mul(-0.5));
}

const factorOf = (x, scale) =>
  cholesky(covariance(x, x, scale).add(x.device.eye(x.size).mul(NOISE ** 2)));

/** The logarithm of the data's likelihood, less a constant. */
function evidence(logScale, x, y) {
  const factor = factorOf(x, exp(logScale));
  const misfit = choSolve(factor, y).mul(y).sum();
  return misfit.mul(-0.5).sub(log(diagonal(factor)).sum());
}

const climb = jit((logScale, x, y) => {
  logScale.add(grad(evidence)(logScale, x, y).mul(RATE), { out: logScale });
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
const logScale = device.array(Math.log(0.2));
for (let step = 0; step < STEPS; step++) climb(logScale, x, y);
const scale = exp(logScale);

const at = device.linspace(1, 13, 5);
const { mean, deviation } = predict(x, y, scale, at);
const [places, means, deviations] = await Promise.all(
  [at, mean, deviation].map((own) => own.toArray()),
);
console.log(
  `The length scale went from 0.20 to ${(await scale.item()).toFixed(2)}. The samples end at 10.`,
);
for (const [i, place] of places.entries()) {
  const [truth, guess, doubt] = [Math.sin(place), means[i], deviations[i]].map((own) =>
    own.toFixed(2),
  );
  console.log(`sin(${place}) = ${truth}, predicted ${guess} ± ${doubt}`);
}
device.dispose();
