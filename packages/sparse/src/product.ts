// Chooses and launches the kernels of a product.
import { addAt, customVjp, jit, take, zerosLike, type DType, type GpuArray } from "@gpuarray/core";
import { workingOf } from "./dtypes.js";
import { addCarries } from "./kernels/carries.js";
import { THREADS } from "./kernels/tiles.js";
import { timesMatrix } from "./kernels/times-matrix.js";
import { timesVector } from "./kernels/times-vector.js";
import { rowsOf, type Structure } from "./structure.js";

/** The most columns for a thread. They share the work of finding each entry. */
const DEEPEST = 4;
/** So many threads across a row load a whole sector of memory. */
const FEWEST_LANES = 8;
const MOST_LANES = 32;

const ceilToPowerOfTwo = (n: number): number => 2 ** Math.ceil(Math.log2(n));

/** A team that covers the columns in the fewest passes, with little to spare. */
function teamFor(columns: number, threads: number): { lanes: number; depth: number } {
  const wanted = Math.max(columns / DEEPEST, Math.min(columns, FEWEST_LANES));
  const lanes = Math.min(ceilToPowerOfTwo(wanted), MOST_LANES, threads);
  const passes = Math.ceil(columns / (lanes * DEEPEST));
  return { lanes, depth: Math.ceil(columns / (lanes * passes)) };
}

function launch(data: GpuArray, structure: Structure, x: GpuArray, out: GpuArray): void {
  const { device, dtype } = out;
  const { indptr, tileRows } = structure;
  const [tiles, columns] = [tileRows.size - 1, out.shape[1]];
  const threads = Math.min(device.info.profile.groupSize, THREADS);
  const { lanes, depth } = teamFor(columns, threads);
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

/** Whether threads that lie across the columns would touch neighbours in memory. */
const hasTightRows = ({ shape, strides }: GpuArray): boolean =>
  shape[1] === 1 || Math.abs(strides[1]) <= 1;

const product = jit(function matmul(
  data: GpuArray,
  structure: Structure,
  x: GpuArray,
  dtype: DType,
  out: GpuArray = x.device.empty(x.shape.with(0, structure.indptr.size - 1), { dtype }),
): GpuArray {
  if (out.size === 0) return out;
  const [factor, target] = [x, out].map((own) => (own.ndim === 1 ? own.slice(":", null) : own));
  const working = workingOf(dtype);
  const isDirect = dtype === working && dtype === out.dtype && hasTightRows(target);
  const y = isDirect ? target : out.device.empty(target.shape, { dtype: working });
  launch(data, structure, hasTightRows(factor) ? factor : factor.copy(), y);
  if (!isDirect) target.assign(y.astype(dtype));
  return out;
});

/** The matrix times a vector or matrix, as a product of `dtype`. It goes into `out`, or a new array. */
export const multiply = customVjp(
  function matmul(...args: Parameters<typeof product>) {
    return product(...args);
  },
  (g, _, data, structure, x) => {
    const [ofRows, ofColumns] = [
      take(g, rowsOf(structure), { axis: 0 }),
      take(x, structure.indices, { axis: 0 }),
    ];
    const terms = ofRows.mul(x.ndim === 1 ? data : data.slice(":", null));
    const products = ofRows.mul(ofColumns);
    const ofX = addAt(zerosLike(x, { dtype: workingOf(terms.dtype) }), structure.indices, terms);
    return [x.ndim === 1 ? products : products.sum({ axis: 1 }), null, ofX, undefined, null];
  },
);
