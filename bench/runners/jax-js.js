import { version } from "../node_modules/@jax-js/jax/package.json";
import { servePeer } from "./peer.js";
import { backend, device } from "./platform.js";

const { defaultDevice, getWebGPUDevice, init, numpy: np } = await import("@jax-js/jax");
await init(backend);
defaultDevice(backend);

const running = [];

// Each use of an array moves it, unless it goes through `ref`.
await servePeer({
  about: { device, versions: { "jax-js": version } },
  operations: {
    matmul: (a, b) => np.matmul(a.ref, b.ref),
    add: (a, b) => a.ref.add(b.ref),
    tanh: (a) => np.tanh(a.ref),
    sum: (a) => a.ref.sum(),
    chain(a, b, { count }) {
      let sum = a.ref;
      for (let i = 0; i < count; i++) sum = sum.add(b.ref);
      return sum;
    },
  },
  upload: (data, shape) => np.array(data, { shape }),
  read: (array) => array.data(),
  // It is lazy: a result that nobody waits for is never computed.
  finish: (array) => running.push(array.blockUntilReady().then(() => array.dispose())),
  async drain() {
    await Promise.all(running.splice(0));
    if (backend === "webgpu") await getWebGPUDevice().queue.onSubmittedWorkDone();
  },
  free: (array) => array.dispose(),
});
