import type { Communicator, GpuArray } from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const group: Communicator;
declare const x: GpuArray<"int16">;
declare const out: GpuArray<"float32">;

test("a collective gives its input's dtype, or its out", () => {
  expectTypeOf(group.allReduce(x, { op: "max" })).toEqualTypeOf<GpuArray<"int16">>();
  expectTypeOf(group.allGather(x, { out })).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(group.reduce(x, { root: 1 })).toEqualTypeOf<GpuArray<"int16"> | undefined>();
  // @ts-expect-error -- a broadcast combines nothing
  group.broadcast(x, { op: "sum" });
});
