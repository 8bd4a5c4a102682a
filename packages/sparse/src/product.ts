// Chooses and launches the kernels of a product. Call these inside a scope.
import type { DType, GpuArray } from "@gpuarray/core";
import { workingOf } from "./dtypes.js";
import { addCarries } from "./kernels/carries.js";
import { THREADS } from "./kernels/tiles.js";
import { timesMatrix } from "./kernels/times-matrix.js";
import { timesVector } from "./kernels/times-vector.js";
import type { Structure } from "./structure.js";

const ceilToPowerOfTwo = (n: number): number => 2 ** Math.ceil(Math.log2(n));

/** Whether threads that lie across the columns would touch neighbours in memory. */
const hasTightRows = ({ shape, strides }: GpuArray): boolean =>
  shape[1] === 1 || Math.abs(strides[1]) <= 1;

function launch(data: GpuArray, structure: Structure, x: GpuArray, out: GpuArray): void {
  const { device, dtype } = out;
  const { indptr, tileRows } = structure;
  const [tiles, columns] = [tileRows.size - 1, out.shape[1]];
  const threads = Math.min(device.info.profile.groupSize, THREADS);
  const width = ceilToPowerOfTwo(columns);
  const lanes = Math.min(width, threads, 16);
  const depth = Math.min(width / lanes, 2);
  const definition =
    columns === 1
      ? timesVector(data.dtype, x.dtype, dtype, threads)
      : timesMatrix(data.dtype, x.dtype, dtype, threads, lanes, depth);

  const carries = device.empty([columns, tiles], { dtype });
  const groups = [tiles, Math.ceil(columns / (lanes * depth))];
  device.compile(definition).launch({ data, ...structure, x, out, carries }, { groups });
  // The last tile leaves no row open.
  const adding = device.compile(addCarries(dtype, threads));
  adding.launch({ indptr, tileRows, carries, out }, adding.schedule([tiles - 1, columns]));
}

/** Sets `out` to the matrix times `x`, as a product of `dtype`. Both are vectors, or both matrices. */
export function multiplyInto(
  out: GpuArray,
  dtype: DType,
  data: GpuArray,
  structure: Structure,
  x: GpuArray,
): GpuArray {
  if (out.size === 0) return out;
  const [factor, target] = [x, out].map((own) => (own.ndim === 1 ? own.slice(":", null) : own));
  const working = workingOf(dtype);
  const isDirect = dtype === working && dtype === out.dtype && hasTightRows(target);
  const y = isDirect ? target : out.device.empty(target.shape, { dtype: working });
  launch(data, structure, hasTightRows(factor) ? factor : factor.copy(), y);
  if (!isDirect) target.assign(dtype === working ? y : y.astype(dtype));
  return out;
}
