import type { Device, GpuArray } from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const device: Device;

test("a recording and a profile carry their function's result", async () => {
  expectTypeOf(device.record(() => device.ones(1)).result).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf((await device.profile(() => device.ones(1).item())).result).toEqualTypeOf<number>();
  // @ts-expect-error -- a recorded function cannot wait
  device.record(() => device.ones(1).item());
});
