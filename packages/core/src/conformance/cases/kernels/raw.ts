import { ArgumentError, CompileError, rawKernel, UnsupportedError } from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { stored } from "../../numbers.js";

/** The same statements in CUDA C and OpenCL C, after `i` is set to the thread's index. */
const inC = (body: string): { cuda: string; opencl: string } => ({
  cuda: `const int i = blockIdx.x * blockDim.x + threadIdx.x;\n${body}`,
  opencl: `const int i = get_global_id(0);\n${body}`,
});

const flip = rawKernel({
  name: "flip",
  params: {
    x: { dtype: "float32" },
    y: { dtype: "float32" },
    out: { dtype: "float32", access: "readwrite" },
    alpha: "float32",
    n: "int32",
  },
  source: {
    wgsl: "let i = i32(global_id.x);\nif (i < n) { out[i] = alpha * x[n - 1 - i] + y[i]; }",
    ...inC("if (i < n) out[i] = alpha * x[n - 1 - i] + y[i];"),
  },
});

/** Numbers the cells of a volume, turned round within each group, and counts the groups. */
const volume = rawKernel({
  name: "volume",
  params: {
    out: { dtype: "uint32", rank: 3, access: "readwrite" },
    count: { dtype: "uint32", access: "atomic" },
  },
  groupSize: [4, 3, 2],
  source: {
    wgsl: {
      header: `var<workgroup> tile: array<u32, GROUP_SIZE>;
fn divide(at: vec3u, size: vec3u) -> u32 { return (at.z * size.y + at.y) * size.x + at.x; }`,
      body: `let cell = divide(global_id, group_count * vec3u(GROUP_SIZE_X, GROUP_SIZE_Y, GROUP_SIZE_Z));
tile[local_index] = cell;
workgroupBarrier();
out[cell] = tile[GROUP_SIZE - 1 - local_index];
if (local_index == 0) { atomicAdd(&count[0], 1); }`,
    },
    cuda: {
      header: "#define AT(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)",
      body: `__shared__ unsigned tile[GROUP_SIZE];
const int own = (threadIdx.z * GROUP_SIZE_Y + threadIdx.y) * GROUP_SIZE_X + threadIdx.x;
const unsigned cell = (AT(z) * gridDim.y * blockDim.y + AT(y)) * gridDim.x * blockDim.x + AT(x);
tile[own] = cell;
__syncthreads();
out[cell] = tile[GROUP_SIZE - 1 - own];
if (own == 0) atomicAdd(count, 1u);`,
    },
    opencl: {
      header: "#define AT(axis) get_global_id(axis)",
      body: `__local uint tile[GROUP_SIZE];
const int own = (get_local_id(2) * GROUP_SIZE_Y + get_local_id(1)) * GROUP_SIZE_X + get_local_id(0);
const uint cell = (AT(2) * get_global_size(1) + AT(1)) * get_global_size(0) + AT(0);
tile[own] = cell;
barrier(CLK_LOCAL_MEM_FENCE);
out[cell] = tile[GROUP_SIZE - 1 - own];
if (own == 0) atomic_add(count, 1u);`,
    },
  },
});

const dialects = ["wgsl", "cuda", "opencl"];

const OUT = { out: { dtype: "float32", access: "readwrite" } } as const;

export const rawCases: Case[] = [
  {
    name: "kernels: a raw kernel takes contiguous views, offset or overlapping",
    needs: { dialects },
    async run(t) {
      const compiled = t.device.compile(flip);
      const n = 777;
      const ramp = (factor: number): HostArray => HostArray.from("float32", [n], (i) => factor * i);
      const schedule = compiled.schedule(n);
      const [x, y] = [t.array<"float32">(ramp(1), "offset"), t.array<"float32">(ramp(5))];
      const out = t.output("float32", [n], "offset");
      compiled.launch({ x, y, out, alpha: 2, n }, schedule);
      await t.expect(
        out,
        HostArray.from("float32", [n], (i) => 2 * (n - 1) + 3 * i),
      );

      const same = t.device.arange(n, { dtype: "float32" });
      compiled.launch({ x: same, y: same, out: same, alpha: 1, n }, schedule);
      await t.holds(same, range(n).fill(n - 1), "one array for all three");

      const rows = t.device.array([
        [1, 2],
        [10, 20],
        [0, 0],
      ]);
      const [first, second, third] = range(3).map((i) => rows.slice(i));
      compiled.launch({ x: first, y: second, out: third, alpha: 1, n: 2 }, compiled.schedule(2));
      await t.holds(
        rows,
        [
          [1, 2],
          [10, 20],
          [12, 21],
        ],
        "rows of one array",
      );

      // Rows that are aligned alike, of which only the first starts its buffer.
      const [from, to] = [t.device.arange(128).reshape([2, 64]), t.device.zeros([2, 64])];
      for (const i of range(2)) {
        const row = { x: y, y: from.slice(i), out: to.slice(i), alpha: 0, n: 64 };
        compiled.launch(row, compiled.schedule(64));
      }
      await t.holds(to.reshape(128), range(128), "one row after another");

      t.throws(ArgumentError, /^flip: .* x has shape \[777\] and strides \[-1\]/, () =>
        compiled.launch({ x: x.slice("::-1"), y, out, alpha: 2, n }, schedule),
      );
    },
  },
  {
    name: "kernels: a raw kernel has a header, shared memory, atomics and a 3-D grid",
    needs: { dialects },
    async run(t) {
      const compiled = t.device.compile(volume);
      const [depth, height, width] = [4, 15, 12];
      const out = t.output("uint32", [depth, height, width]);
      const count = t.device.zeros(1, { dtype: "uint32" });
      compiled.launch({ out, count }, compiled.schedule([width, height, depth]));
      const turned = (at: number, size: number): number => at + size - 1 - 2 * (at % size);
      const cell = (z: number, y: number, x: number): number =>
        (turned(z, 2) * height + turned(y, 3)) * width + turned(x, 4);
      await t.expect(out, HostArray.from("uint32", out.shape, cell));
      await t.holds(count, [30]);
    },
  },
  {
    name: "kernels: a raw kernel's schedule covers its size, or names the limit",
    tier: "full",
    needs: { dialects, bufferBytes: 2 ** 27 },
    async run(t) {
      const compiled = t.device.compile(flip);
      const { maxGrid, maxGroupSize } = t.device.info.limits;
      const n = Math.min(2 ** 25, maxGrid[0] * maxGroupSize);
      using ones = t.device.ones(n);
      using out = t.device.zeros(n);
      compiled.launch({ x: ones, y: ones, out, alpha: 1, n }, compiled.schedule(n));
      await t.holds(out.min(), 2);
      t.throws(UnsupportedError, /maxGrid/, () => compiled.schedule(2 ** 50));
      t.throws(UnsupportedError, /maxGrid/, () =>
        compiled.launch({ x: ones, y: ones, out, alpha: 1, n }, { groups: [1, maxGrid[1] + 1] }),
      );
    },
  },
  ...forDTypes(
    ["bool", "int8", "int16", "float16", "int64", "float64", "complex64", "complex128"],
    [],
    (dtype) => ({
      name: "kernels: a raw kernel sees whole elements, or its language has no such type",
      needs: { dialects },
      async run(t) {
        const copy = rawKernel({
          name: "copy",
          params: { x: { dtype }, out: { dtype, access: "readwrite" } },
          groupSize: 3,
          source: { wgsl: "out[global_id.x] = x[global_id.x];", ...inC("out[i] = x[i];") },
        });
        if (t.device.info.features.dialect === "wgsl" && dtype !== "complex64") {
          return t.throws(UnsupportedError, /WGSL has no type for x/, () => t.device.compile(copy));
        }
        const compiled = t.device.compile(copy);
        const x = HostArray.from(dtype, [3], (i) => stored(2 - i, dtype));
        const out = t.output(dtype, [3], "offset");
        compiled.launch({ x: t.array(x, "offset"), out }, { groups: 1 });
        await t.expect(out, x);
      },
    }),
  ),
  {
    name: "kernels: a raw kernel without the backend's dialect is refused",
    run(t) {
      const foreign = rawKernel({ name: "foreign", params: OUT, source: { cobol: "" } });
      t.throws(UnsupportedError, /^foreign: there is source for cobol, .* with kernel/, () =>
        t.device.compile(foreign),
      );
    },
  },
  {
    name: "kernels: a raw kernel that does not compile is an error, and the device lives on",
    needs: { dialects: "any" },
    async run(t) {
      const { device } = t;
      const source = { [String(device.info.features.dialect)]: "this is no program (" };
      const broken = rawKernel({ name: "broken", params: OUT, source });
      const [out, other] = [device.ones(2), device.ones(2)];
      // A compiler that reports late makes the read reject.
      const attempt = async (): Promise<unknown> => {
        device.compile(broken).launch({ out }, { groups: 1 });
        return out.data();
      };
      const outcome = attempt();
      await t.rejects(CompileError, /^broken.*\d+ {2}this is no program \(/s, outcome);
      await outcome.catch(({ log, source }: CompileError) =>
        t.assert(log.length > 0 && source.includes("no program"), "the log or source is missing"),
      );
      // It then also owes the error to `synchronize`, once.
      await device.synchronize().catch((error: unknown) => {
        if (!(error instanceof CompileError)) throw error;
      });
      await t.rejects(CompileError, /^broken/, attempt());
      await t.holds(other.add(2), [3, 3]);
      await device.synchronize();
    },
  },
];
