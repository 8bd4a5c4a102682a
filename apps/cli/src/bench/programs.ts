// Whole programs, one array operation at a time. bench/runners/programs.py has the same for peers.
import { erf, exp, grad, log, logsumexp, maximum, roll, softmax, sqrt } from "@gpuarray/core";
import { takeAlongAxis, where, type GpuArray } from "@gpuarray/core";
import { typed } from "./workload.js";

export const [INTEREST, VOLATILITY] = [0.02, 0.3];
export const LEARNING_RATE = 0.01;
export const BLUR = 0.1;

const ROWS = { axis: -1, keepdims: true };

export function heat(u: GpuArray): GpuArray {
  const c = u.slice("1:-1", "1:-1");
  const [north, south] = [u.slice(":-2", "1:-1"), u.slice("2:", "1:-1")];
  const [east, west] = [u.slice("1:-1", "2:"), u.slice("1:-1", ":-2")];
  return c.add(north.add(south).add(east).add(west).sub(c.mul(4)).mul(0.1));
}

export function allenCahn(u: GpuArray): GpuArray {
  const vertical = roll(u, 1, { axis: 0 }).add(roll(u, -1, { axis: 0 }));
  const around = vertical.add(roll(u, 1, { axis: 1 })).add(roll(u, -1, { axis: 1 }));
  return u.add(around.sub(u.mul(4)).add(u).sub(u.mul(u).mul(u)).mul(0.1));
}

const normalCdf = (x: GpuArray): GpuArray => erf(x.mul(Math.SQRT1_2)).add(1).mul(0.5);

export function blackScholes(spot: GpuArray, strike: GpuArray, time: GpuArray): GpuArray {
  const spread = sqrt(time).mul(VOLATILITY);
  const drift = time.mul(INTEREST + VOLATILITY ** 2 / 2);
  const d = log(spot.div(strike)).add(drift).div(spread);
  const discounted = strike.mul(exp(time.mul(-INTEREST)));
  return spot.mul(normalCdf(d)).sub(discounted.mul(normalCdf(d.sub(spread))));
}

export function layerNormGelu(x: GpuArray, gain: GpuArray, bias: GpuArray): GpuArray {
  const d = x.sub(x.mean(ROWS));
  const deviation = sqrt(d.mul(d).mean(ROWS).add(1e-5));
  const y = d.div(deviation).mul(gain).add(bias);
  return y.mul(normalCdf(y));
}

export function rmsNorm(x: GpuArray, residual: GpuArray, gain: GpuArray): GpuArray[] {
  const h = x.add(residual);
  return [h.div(sqrt(h.mul(h).mean(ROWS).add(1e-5))).mul(gain), h];
}

export function crossEntropy(logits: GpuArray, labels: GpuArray): GpuArray {
  const shifted = logits.sub(logits.max(ROWS));
  const logSoftmax = shifted.sub(log(exp(shifted).sum(ROWS)));
  return takeAlongAxis(logSoftmax, typed(labels, "int32"), { axis: 1 }).neg();
}

export function nBody(p: GpuArray): GpuArray {
  const d = p.slice(null).sub(p.slice(":", null));
  const r = d.mul(d).sum(ROWS).add(0.01);
  return d.div(r.mul(sqrt(r))).sum({ axis: 1 });
}

function squaredDistances(x: GpuArray, y: GpuArray): GpuArray {
  const d = x.slice(":", null).sub(y.slice(null));
  return d.mul(d).sum({ axis: -1 });
}

export const gaussian = (p: GpuArray, v: GpuArray): GpuArray =>
  exp(squaredDistances(p, p).neg()).mul(v).sum({ axis: 1 });

export const softMinimum = (x: GpuArray, y: GpuArray, potential: GpuArray): GpuArray =>
  logsumexp(potential.sub(squaredDistances(x, y)).div(BLUR), { axis: 1 }).mul(-BLUR);

export const attention = (q: GpuArray, k: GpuArray, v: GpuArray): GpuArray =>
  softmax(q.matmul(k.transpose([0, 2, 1])).div(8), { axis: -1 }).matmul(v);

export function sgd(...[w1, b1, w2, b2, x, labels]: GpuArray[]): void {
  const h = maximum(x.matmul(w1).add(b1), 0);
  const p = softmax(h.matmul(w2).add(b2), { axis: -1 });
  const isLabel = labels.eq(x.device.arange(b2.size, { dtype: "int32" }));
  const dLogits = where(isLabel, p.sub(1), p).div(x.shape[0]);
  const dHidden = where(h.gt(0), dLogits.matmul(w2.T), 0);
  const gradients = [
    [w1, x.T.matmul(dHidden)],
    [b1, dHidden.sum({ axis: 0 })],
    [w2, h.T.matmul(dLogits)],
    [b2, dLogits.sum({ axis: 0 })],
  ];
  for (const [w, gradient] of gradients) w.sub(gradient.mul(LEARNING_RATE), { out: w });
}

function loss([w1, b1, w2, b2]: GpuArray[], x: GpuArray, labels: GpuArray): GpuArray {
  const logits = maximum(x.matmul(w1).add(b1), 0).matmul(w2).add(b2);
  const isLabel = labels.eq(x.device.arange(b2.size, { dtype: "int32" }));
  return logsumexp(logits, { axis: -1 })
    .sub(where(isLabel, logits, 0).sum({ axis: -1 }))
    .mean();
}

export function sgdByGrad(...arrays: GpuArray[]): void {
  const [parameters, [x, labels]] = [arrays.slice(0, -2), arrays.slice(-2)];
  const gradients = grad(loss)(parameters, x, labels);
  for (const [i, w] of parameters.entries()) w.sub(gradients[i].mul(LEARNING_RATE), { out: w });
}

/** The gradient of the sum of a program's results, in some of its inputs. */
const gradientOf = (
  program: (...arrays: GpuArray[]) => GpuArray,
  argnums: number[],
): ((...arrays: GpuArray[]) => GpuArray[]) => {
  const gradients = grad((...arrays: GpuArray[]) => program(...arrays).sum(), { argnums });
  return (...arrays) => [...gradients(...arrays)];
};

export const gaussianGradient = gradientOf(gaussian, [0, 1]);
export const crossEntropyGradient = gradientOf(crossEntropy, [0]);
export const softMinimumGradient = gradientOf(softMinimum, [0]);

/** Takes each parameter with its two moments, and then all the gradients. */
export function adam(...arrays: GpuArray[]): void {
  for (const [i, g] of arrays.slice(-arrays.length / 4).entries()) {
    const [w, m, v] = arrays.slice(3 * i);
    m.mul(0.9).add(g.mul(0.1), { out: m });
    v.mul(0.999).add(g.mul(g).mul(0.001), { out: v });
    w.sub(m.div(sqrt(v).add(1e-8)).mul(LEARNING_RATE), { out: w });
  }
}
