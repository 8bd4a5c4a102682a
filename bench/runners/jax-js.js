import { version } from "../node_modules/@jax-js/jax/package.json";
import { device } from "./dawn.js";
import { servePeer } from "./peer.js";

const { defaultDevice, getWebGPUDevice, init, numpy: np } = await import("@jax-js/jax");
await init("webgpu");
defaultDevice("webgpu");

const running = [];

// Each use of an array moves it, unless it goes through `ref`.
await servePeer({
  about: { device, versions: { "jax-js": version } },
  operations: {
    matmul: (a, b) => np.matmul(a.ref, b.ref),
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
    await getWebGPUDevice().queue.onSubmittedWorkDone();
  },
  free: (array) => array.dispose(),
});
