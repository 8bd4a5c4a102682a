import { servePeer } from "./peer.js";
import { backend, device } from "./platform.js";

const tf = await import("@tensorflow/tfjs-core");
if (backend === "wasm") {
  const { setWasmPaths } = await import("@tensorflow/tfjs-backend-wasm");
  setWasmPaths(`${import.meta.dirname}/`);
} else {
  await import("@tensorflow/tfjs-backend-webgpu");
  tf.env().set("WEBGPU_CPU_FORWARD", false);
}
if (!(await tf.setBackend(backend))) throw new Error(`tfjs could not use ${backend}.`);

async function read(tensor) {
  const data = await tensor.data();
  tensor.dispose();
  return data;
}

const zero = tf.scalar(0);

await servePeer({
  about: { device, versions: { tfjs: tf.version_core } },
  operations: {
    matmul: (a, b) => tf.matMul(a, b),
    add: (a, b) => tf.add(a, b),
    tanh: (a) => tf.tanh(a),
    sum: (a) => tf.sum(a),
    chain: (a, b, { count }) =>
      tf.tidy(() => {
        for (let i = 0; i < count; i++) a = tf.add(a, b);
        return a;
      }),
  },
  upload: (data, shape) => tf.tensor(data, shape),
  read,
  finish: (tensor) => tensor.dispose(),
  // A read is its only way to wait.
  drain: () => read(tf.add(zero, zero)),
  free: (tensor) => tensor.dispose(),
});
