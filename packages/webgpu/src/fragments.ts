// Tensor cores through subgroup matrices, which only Dawn has so far.
import {
  grouped,
  type FragmentShape,
  type FragmentStep,
  type Fragment,
} from "@gpuarray/core/backend";

export const FRAGMENT_FEATURES = ["shader-f16", "chromium-experimental-subgroup-matrix"];

/** WGSL cannot see that an offset made from the thread's number is the same in all of its subgroup. */
export const FRAGMENT_DIRECTIVES = `enable f16, chromium_experimental_subgroup_matrix;
diagnostic(off, chromium.subgroup_matrix_uniformity);
`;

function typeOf({ role, shape: { m, n, k } }: Fragment): string {
  const sides = {
    left: `left<f16, ${k}, ${m}>`,
    right: `right<f16, ${n}, ${k}>`,
    sum: `result<f32, ${n}, ${m}>`,
  };
  return `subgroup_matrix_${sides[role]}`;
}

/** Shared arrays with fragments hold vectors of four cells, which offsets and strides count. */
export function printFragment(step: FragmentStep, index: string): string[] {
  const { fragment } = step;
  const { name } = fragment;
  if (step.step === "fill") return [`var ${name} = ${typeOf(fragment)}();`];
  if (step.step === "multiplyAdd")
    return [
      `${name} = subgroupMatrixMultiplyAccumulate(${step.left.name}, ${step.right.name}, ${name});`,
    ];
  const order = step.isTransposed === (fragment.role === "right") ? "row_major" : "col_major";
  const [place, stride] = [
    `&${step.shared.name}, u32(${grouped(index)} >> 2) + ${step.offset / 4}u`,
    `${step.stride / 4}u`,
  ];
  return step.step === "load"
    ? [`${name} = subgroupMatrixLoad<${typeOf(fragment)}, ${order}>(${place}, ${stride});`]
    : [`subgroupMatrixStore<${order}>(${place}, ${name}, ${stride});`];
}

type Config = Record<"componentType" | "resultComponentType", string> &
  Record<"M" | "N" | "K", number>;

/** The extension still changes, and WebGPU reports a bad kernel too late, so each step is tried first. */
async function compiles(device: GPUDevice, shape: FragmentShape): Promise<boolean> {
  const [left, right, sum] = (["left", "right", "sum"] as const).map((role) => ({
    name: role,
    role,
    shape,
  }));
  const place = { shared: { name: "tile" }, offset: 0, stride: 16, isTransposed: false };
  const steps = [
    ...[left, right, sum].map((fragment) => ({ step: "fill", fragment })),
    ...[left, right].map((fragment) => ({ step: "load", fragment, ...place })),
    { step: "multiplyAdd", fragment: sum, left, right },
    { step: "store", fragment: sum, ...place },
  ] as FragmentStep[];
  const code = `${FRAGMENT_DIRECTIVES} var<workgroup> tile: array<vec4u, 64>;
@compute @workgroup_size(${shape.threads}) fn main() { ${steps.flatMap((step) => printFragment(step, "0")).join("")} }`;
  device.pushErrorScope("validation");
  const making = device.createComputePipelineAsync({
    layout: "auto",
    compute: { module: device.createShaderModule({ code }) },
  });
  const [{ status }] = await Promise.allSettled([making, device.popErrorScope()]);
  return status === "fulfilled";
}

/** The largest cube of float16 with sums in float32, for subgroups of a fixed number of threads. */
export async function fragmentsOf(
  device: GPUDevice,
  info: GPUAdapterInfo,
  threads: number,
): Promise<FragmentShape[]> {
  const { subgroupMatrixConfigs: configs = [] } = info as { subgroupMatrixConfigs?: Config[] };
  const side = [16, 8].find((own) =>
    configs.some(
      ({ componentType, resultComponentType, M, N, K }) =>
        componentType === "f16" &&
        resultComponentType === "f32" &&
        [M, N, K].every((length) => length === own),
    ),
  );
  if (!side || threads === 1 || !FRAGMENT_FEATURES.every((name) => device.features.has(name)))
    return [];
  const shape = { input: "float16", m: side, n: side, k: side, threads } as const;
  return (await compiles(device, shape)) ? [shape] : [];
}
