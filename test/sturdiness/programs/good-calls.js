// One call that works for each public function and method, for the fuzzer to spoil.
import * as core from "@gpuarray/core";
import { handleOf } from "./sharing.js";

const DOUBLE = {
  name: "double",
  params: { x: { dtype: "float32", rank: 1, access: "readwrite" }, n: "int32" },
  groupSize: 4,
};

const doubling = {
  ...DOUBLE,
  body: (k, { x, n }) => k.when(k.globalThread.lt(n), () => x.set(k.globalThread, 2)),
};

/** Communicators need NCCL and other ranks, and have tests of their own. */
const keysOf = (module) => Object.keys(module).filter((key) => !/Error$|Communicator/.test(key));

const methodsOf = (object) =>
  Object.getOwnPropertyNames(Object.getPrototypeOf(object)).filter(
    (key) => key !== "constructor" && key !== "dispose",
  );

/** The calls of `owner`'s functions. Those that `special` does not name take one of `usual`. */
const callsOf = (family, owner, keys, special, usual) =>
  keys
    .filter((key) => typeof owner[key] === "function")
    .map((key) => ({
      name: `${family}.${key}`,
      run: (...args) => owner[key](...args),
      candidates: Object.hasOwn(special, key) ? [special[key]] : usual,
    }));

/** The calls inside a kernel's body, each of which compiles a kernel of its own. */
function tracedCalls(device) {
  const nothing = () => undefined;
  const add = (a, b) => a.add(b);
  const steps = {
    constant: [(k, x, ...args) => x.set(0, k.constant(...args)), 1, "float32"],
    variable: [(k, x, ...args) => x.set(0, k.variable(...args).get()), 1, "float32"],
    assign: [(k, x, value) => k.variable(0, "float32").set(value), 1],
    mulAdd: [(k, x, ...args) => x.set(0, k.mulAdd(x.get(0), ...args)), 1, 2],
    when: [(k, x, ...args) => k.when(...args), true, nothing, nothing],
    loop: [(k, x, ...args) => k.loop(...args), { start: 0, stop: 2, step: 1, unroll: 2 }, nothing],
    repeat: [(k, x, body) => k.repeat(body), (exit) => exit(true)],
    shared: [(k, x, ...args) => k.shared(...args).set([0, 0], 1), "float32", [2, 2]],
    groupReduce: [(k, x, ...args) => k.groupReduce(x.get(0), ...args), add],
    groupScan: [(k, x, ...args) => k.groupScan(x.get(0), ...args), add, 0],
    set: [(k, x, ...args) => x.set(...args), [0], 1],
    atomicAdd: [(k, x, ...args) => x.atomicAdd(...args), 0, 1],
    select: [
      (k, x, ...args) =>
        x.set(
          0,
          x
            .get(0)
            .gt(0)
            .select(...args),
        ),
      1,
      2,
    ],
    astype: [(k, x, dtype) => x.get(0).astype(dtype), "int32"],
    shl: [(k, x, count) => k.thread.shl(count), 1],
  };
  return Object.entries(steps).map(([key, [step, ...good]]) => ({
    name: `traced.${key}`,
    run: (...args) =>
      device.compile(core.kernel({ ...DOUBLE, body: (k, { x }) => step(k, x, ...args) })),
    candidates: [good],
  }));
}

/**
 * Each call as `{ name, run, candidates }`, where `candidates` are lists of arguments, of
 * which at least one must work. `backend` is the module that opened `device`, and `lent` is
 * an array for it to wrap.
 */
export function goodCalls(backend, device, lent) {
  const floats = (...shape) =>
    device.array(new Float32Array(shape.reduce((a, b) => a * b, 1)), { shape });
  const [s, v, w, m, n, p] = [[], [3], [3], [3, 3], [3, 3], [6]].map((shape) => floats(...shape));
  const [cv, cm, cp] = [v, m, p].map((x) => x.astype("complex64"));
  const i = device.array(Int32Array.of(0, 1, 2));
  const image = floats(1, 3, 3);
  const uplo = "upper";

  // Most functions take one of these.
  const usual = [
    [m],
    [m, n],
    [v],
    [v, w],
    [i],
    [i, i],
    [m, v],
    [m, n, n],
    [s, s],
    [s, s, s, s],
    [],
  ];
  for (const [vector, matrix, packed] of [
    [v, m, p],
    [cv, cm, cp],
  ]) {
    for (const args of [[matrix, vector], [packed, vector], [matrix, matrix], [matrix]])
      usual.push([...args, { uplo }]);
    for (const args of [[vector], [vector, vector]])
      usual.push(
        ...[{ out: w }, { out: matrix }, { uplo, out: matrix }, { uplo, out: packed }].map(
          (options) => [...args, options],
        ),
      );
  }

  const families = {
    core: [
      core,
      {
        addAt: [v, i, w],
        argpartition: [m, [1]],
        bitcast: [v, "int32"],
        blackman: [device, 3],
        canCast: ["int8", "int16", { casting: "safe" }],
        compress: [i, v],
        concatenate: [[m, n]],
        convolve2d: [m, n, { mode: "same", boundary: "fill", fillvalue: 1 }],
        diff: [m, { n: 2, axis: 0, prepend: 1, append: n }],
        digitize: [v, [0, 1, 2], { right: true }],
        einsum: ["ij,jk->ik", m, n],
        elementwise: [(x) => x.add(1)],
        fullLike: [m, 1, { shape: [2] }],
        gradient: [m, { axis: [0, 1], spacing: [1, v], edgeOrder: 2 }],
        hamming: [device, 3],
        hanning: [device, 3],
        histogram2d: [v, w, { bins: [2, [0, 1, 2]], range: [[0, 4], undefined] }],
        histogram: [v, { bins: 3, range: [0, 4], weights: w, density: true }],
        interp: [m, v, w, { left: 0, period: 2 }],
        isdtype: ["int8", ["integral"]],
        isin: [v, [1, 2]],
        jit: [(x) => x.add(1)],
        grad: [(x) => x.sum(), { argnums: 0 }],
        valueAndGrad: [(x) => x.sum(), { argnums: [0], hasAux: false }],
        vjp: [(x) => x.sum(), [device.ones(2)], device.ones([])],
        customVjp: [(x) => x.copy(), (g) => [g]],
        kernel: [doubling],
        knn: [m, n, 2],
        logspace: [device, 0, 1, 3, { base: 2 }],
        maximumAt: [v, i, w],
        minimumAt: [v, i, w],
        moveaxis: [m, [0], [1]],
        pad: [
          m,
          [
            [1, 0],
            [0, 1],
          ],
        ],
        nanquantile: [m, 0.5],
        partition: [m, 1],
        percentile: [m, [25, 75]],
        put: [v, i, w],
        putAlongAxis: [v, i, w, { axis: 0 }],
        quantile: [m, [0.5], { method: "lower" }],
        rawKernel: [{ ...DOUBLE, source: { wgsl: { header: "", body: "" }, cuda: "" } }],
        reduction: [{ identity: 0, combine: (a, b) => a.add(b) }],
        repeat: [v, [1, 2, 3]],
        roll: [m, [1], { axis: [0] }],
        rot90: [m, { k: 1, axes: [0, 1] }],
        slidingWindowView: [m, [2], { axis: [0] }],
        split: [v, [1]],
        stack: [[m, n]],
        swapaxes: [m, 0, 1],
        take: [m, i],
        takeAlongAxis: [v, i, { axis: 0 }],
        tensordot: [m, n, { axes: [[0], 1] }],
        tile: [m, [1, 2]],
        topk: [m, 2],
        trapezoid: [m, { x: v, axis: 0 }],
        where: [i, v, w],
      },
    ],
    blas: [
      core.blas,
      {
        axpyBatch: [[v], { out: [w] }],
        col2im: [floats(4, 4), { size: [3, 3], kernel: [2, 2] }],
        convgemm: [image, floats(1, 1, 2, 2)],
        gbmv: [m, v, { m: 3, kl: 1, ku: 1 }],
        gemmBatch: [[m], [m], { out: [n] }],
        gemvBatch: [[m], [v], { out: [w] }],
        gerBatch: [[v], [w], { out: [n] }],
        im2col: [image, { kernel: [2, 2] }],
        rot: [v, w, { c: 1, s: 0 }],
        rotm: [v, w, floats(5)],
        scal: [v, { alpha: 2 }],
      },
    ],
    device: [
      device,
      {
        arange: [0, 3, 1],
        array: [[[1, 2]]],
        compile: [core.kernel(doubling)],
        empty: [[2, 3]],
        eye: [3],
        full: [[2, 3], 1],
        linspace: [0, 1, 3],
        ones: [[2, 3]],
        profile: [() => v.add(1)],
        record: [() => v.add(1)],
        scope: [() => v.add(1)],
        zeros: [[2, 3]],
      },
    ],
    array: [
      floats(1),
      {
        matmul: [floats(1)],
        assign: [1],
        astype: ["int32"],
        broadcastTo: [[2, 3]],
        reshape: [[1, 1]],
        slice: [{ start: 0, stop: 2, step: 1 }],
        to: [device],
        transpose: [[0]],
      },
    ],
    random: [
      device.random({ seed: 1 }),
      {
        beta: [[3], { a: 1, b: 2 }],
        binomial: [[3], { n: 5, p: 0.5 }],
        choice: [[2], { a: v, p: device.ones(3), replace: false, axis: 0 }],
        exponential: [[3], { scale: 2 }],
        gamma: [[3], { alpha: 2, scale: 2 }],
        integers: [[3], { high: 5 }],
        normal: [[3]],
        permutation: [3],
        poisson: [[3], { lam: 2 }],
        shuffle: [m, { axis: 1 }],
        uniform: [[3]],
      },
    ],
    kernel: [
      device.compile(core.kernel(doubling)),
      {
        launch: [{ x: v, n: 3 }, { groups: [1] }],
        schedule: [[3]],
      },
    ],
    backend: [
      backend,
      {
        expose: [v],
        gpuDeviceOf: [device],
        handlesOf: [device],
        openDevice: [{ profile: { base: "cpu", groupSize: 1 } }],
        wrap: [
          device,
          handleOf(backend, lent),
          { dtype: "float32", shape: [2, 2], strides: [2, 1] },
        ],
      },
    ],
  };
  const ndarray = { data: new Float32Array(4), shape: [2, 2], stride: [2, 1], offset: 0 };
  const made = {
    elementwise: core.elementwise((x, y) => [x.add(y), x.sub(y)]),
    reduction: core.reduction({ identity: 0, combine: (a, b) => a.add(b) }),
    jit: core.jit((x, y) => core.add(x, y)),
  };
  return [
    ...Object.entries(families).flatMap(([family, [owner, special]]) => {
      const isModule = ["core", "blas", "backend"].includes(family);
      return callsOf(family, owner, isModule ? keysOf(owner) : methodsOf(owner), special, usual);
    }),
    ...callsOf("made", made, keysOf(made), { elementwise: [m, 1, { out: [m, n] }] }, usual),
    ...callsOf("device", device, ["array"], { array: [ndarray] }),
    ...tracedCalls(device),
  ];
}
