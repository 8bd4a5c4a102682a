import { backendOf } from "@gpuarray/core/backend";
import { expect, test, vi } from "vitest";
import { describeOn } from "../../../test/backends.js";

/** Each run adds 65 to every element of the result. */
function recordSteps(device) {
  const [ones, total] = [1, 0].map((value) =>
    device.array(new Float32Array(64 * 64).fill(value), { shape: [64, 64] }),
  );
  return device.record(() => total.add(ones.matmul(ones).add(1), { out: total }));
}

describeOn("cuda", ({ openDevice }) => {
  test("a recording replays as one graph, its cuBLAS call included", async () => {
    using device = await openDevice();
    const { queue } = backendOf(device);
    const [replay, loadGemm] = ["replay", "loadGemm"].map((method) => spyOn(queue, method));
    using recording = recordSteps(device);
    recording.replay();
    recording.replay();
    expect(new Set(await recording.result.data())).toEqual(new Set([195]));
    expect(replay).toHaveBeenCalledTimes(2);
    expect(loadGemm).toHaveBeenCalledTimes(device.info.features.vendorBlas ? 1 : 0);
  });

  test("a capture that fails leaves the stream usable, and the launches go one by one", async () => {
    using device = await openDevice();
    const { queue } = backendOf(device);
    const capture = queue.capture.bind(queue);
    const replay = spyOn(queue, "replay");
    spyOn(queue, "capture").mockImplementation((list) => capture([...list, new Uint8Array(3)]));
    using recording = recordSteps(device);
    recording.replay();
    expect(new Set(await recording.result.data())).toEqual(new Set([130]));
    expect(replay).not.toHaveBeenCalled();
  });
});

/** An addon's methods are read-only, so the spy hides one instead of replacing it. */
function spyOn(queue, method) {
  const value = vi.fn(queue[method].bind(queue));
  Object.defineProperty(queue, method, { value });
  return value;
}
