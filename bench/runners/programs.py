"""The programs of apps/cli/src/bench/programs.ts, for PyTorch and JAX alike."""

import math

INTEREST, VOLATILITY = 0.02, 0.3
LEARNING_RATE = 0.01
BLUR = 0.1

ROWS = {"axis": -1, "keepdims": True}


def programs_in(xp, *, erf, softmax, logsumexp, take_along_axis, arange, grad):
    """Each program by its name. One that updates its first inputs returns their new values."""

    def heat(u):
        c = u[1:-1, 1:-1]
        return c + (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - c * 4) * 0.1

    def allen_cahn(u):
        around = xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1)
        return u + (around - u * 4 + u - u * u * u) * 0.1

    def normal_cdf(x):
        return (erf(x * math.sqrt(0.5)) + 1) * 0.5

    def black_scholes(spot, strike, time):
        spread = xp.sqrt(time) * VOLATILITY
        d = (xp.log(spot / strike) + time * (INTEREST + VOLATILITY**2 / 2)) / spread
        discounted = strike * xp.exp(time * -INTEREST)
        return spot * normal_cdf(d) - discounted * normal_cdf(d - spread)

    def layer_norm_gelu(x, gain, bias):
        d = x - x.mean(**ROWS)
        y = d / xp.sqrt((d * d).mean(**ROWS) + 1e-5) * gain + bias
        return y * normal_cdf(y)

    def rms_norm(x, residual, gain):
        h = x + residual
        return h / xp.sqrt((h * h).mean(**ROWS) + 1e-5) * gain, h

    def cross_entropy(logits, labels):
        shifted = logits - xp.amax(logits, **ROWS)
        log_softmax = shifted - xp.log(xp.exp(shifted).sum(**ROWS))
        return -take_along_axis(log_softmax, labels, 1)

    def n_body(p):
        d = p[None] - p[:, None]
        r = (d * d).sum(**ROWS) + 0.01
        return (d / (r * xp.sqrt(r))).sum(1)

    def squared_distances(x, y):
        d = x[:, None] - y[None]
        return (d * d).sum(-1)

    def gaussian(p, v):
        return (xp.exp(-squared_distances(p, p)) * v).sum(1)

    def soft_minimum(x, y, potential):
        return logsumexp((potential - squared_distances(x, y)) / BLUR, 1) * -BLUR

    def attention(q, k, v):
        return softmax(q @ k.mT / 8, -1) @ v

    def sgd(w1, b1, w2, b2, x, labels):
        h = (x @ w1 + b1).clip(min=0)
        p = softmax(h @ w2 + b2, -1)
        d_logits = xp.where(labels == arange(len(b2)), p - 1, p) / len(x)
        d_hidden = xp.where(h > 0, d_logits @ w2.T, 0)
        gradients = x.T @ d_hidden, d_hidden.sum(0), h.T @ d_logits, d_logits.sum(0)
        return tuple(w - g * LEARNING_RATE for w, g in zip((w1, b1, w2, b2), gradients))

    def loss(parameters, x, labels):
        w1, b1, w2, b2 = parameters
        logits = (x @ w1 + b1).clip(min=0) @ w2 + b2
        picked = xp.where(labels == arange(len(b2)), logits, 0).sum(-1)
        return (logsumexp(logits, -1) - picked).mean()

    def sgd_by_grad(w1, b1, w2, b2, x, labels):
        parameters = w1, b1, w2, b2
        gradients = grad(loss)(parameters, x, labels)
        return tuple(w - g * LEARNING_RATE for w, g in zip(parameters, gradients))

    def gradient_of(program, argnums):
        return grad(lambda *arrays: program(*arrays).sum(), argnums=argnums)

    def adam(*arrays):
        states = ()
        for i, g in enumerate(arrays[-len(arrays) // 4 :]):
            w, m, v = arrays[3 * i : 3 * i + 3]
            m = m * 0.9 + g * 0.1
            v = v * 0.999 + g * g * 0.001
            states += w - m / (xp.sqrt(v) + 1e-8) * LEARNING_RATE, m, v
        return states

    return {
        "heat": heat,
        "allenCahn": allen_cahn,
        "blackScholes": black_scholes,
        "layerNormGelu": layer_norm_gelu,
        "rmsNorm": rms_norm,
        "crossEntropy": cross_entropy,
        "nBody": n_body,
        "gaussian": gaussian,
        "softMinimum": soft_minimum,
        "attention": attention,
        "sgd": sgd,
        "sgdByGrad": sgd_by_grad,
        "adam": adam,
        "gaussianGradient": gradient_of(gaussian, (0, 1)),
        "crossEntropyGradient": gradient_of(cross_entropy, (0,)),
        "softMinimumGradient": gradient_of(soft_minimum, (0,)),
    }
