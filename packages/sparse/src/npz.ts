// The files of SciPy's `save_npz`: an archive with a matrix's `format`, its `shape` and its arrays.
import {
  ArgumentError,
  DTypeError,
  IndexError,
  ShapeError,
  UnsupportedError,
} from "@gpuarray/core";
import type { Device, DType, GpuArray, IntegerDType, Shape } from "@gpuarray/core";
import { checkFlag, checkOptions, show } from "@gpuarray/core/library";
import {
  loadArchive,
  openArchive,
  saveArchive,
  type ArchiveMember,
  type Bytes,
} from "@gpuarray/npy";
import { checkSides, type Axis } from "./arguments.js";
import { compressed, fromCoo } from "./creation.js";
import { isCsr, type CsrMatrix } from "./matrix.js";
import { awaitChecks } from "./structure.js";

/** The options of `loadNpz`. */
interface LoadNpzOptions {
  /** Rounds float64 to float32 and complex128 to complex64, for devices that lack the former. */
  readonly narrow?: boolean;
  /** The most that one of the file's arrays may expand to: 1 GiB, or the file's size if larger. */
  readonly maxBytes?: number;
}

/** An open file. */
interface Stored {
  readonly shape: Shape;
  readonly data: GpuArray;
  has(name: string): boolean;
  /** The matrix's own checks see to it that these are integers. */
  indices(name: string): Promise<GpuArray<IntegerDType>>;
}

async function readCompressed(file: Stored, along: Axis): Promise<CsrMatrix> {
  using indices = await file.indices("indices");
  using indptr = await file.indices("indptr");
  return compressed({ data: file.data, indices, indptr, shape: file.shape }, along);
}

const readCsr = (file: Stored): Promise<CsrMatrix> => readCompressed(file, "row");

async function readCsc(file: Stored): Promise<CsrMatrix> {
  using transposed = await readCompressed(file, "column");
  return transposed.transpose();
}

async function readCoo(file: Stored): Promise<CsrMatrix> {
  const { data, shape } = file;
  if (file.has("coords")) {
    using coords = await file.indices("coords");
    if (coords.shape[0] === 2)
      return await fromCoo(coords.slice(0), coords.slice(1), data, { shape });
    throw new ShapeError(`loadNpz: coords must have two rows, not shape ${show(coords.shape)}.`);
  }
  using rows = await file.indices("row");
  using columns = await file.indices("col");
  return await fromCoo(rows, columns, data, { shape });
}

const READERS = new Map([
  ["csr", readCsr],
  ["csc", readCsc],
  ["coo", readCoo],
]);

async function readShape(member: ArchiveMember): Promise<Shape> {
  const stored = await member.open();
  if (stored.shape.join() === "2")
    return Array.from<number | bigint, number>(await stored.rows(0, 2), Number);
  throw new ShapeError(
    `loadNpz: the file's shape has ${stored.shape.join("×") || 1} lengths, but a matrix has two. ` +
      `Reshape the array before saving.`,
  );
}

async function read(
  device: Device,
  bytes: Bytes,
  { dtype, ...options }: LoadNpzOptions & { readonly dtype?: DType },
): Promise<CsrMatrix> {
  const members = await openArchive(bytes, { maxBytes: options.maxBytes });
  const { maxBytes = Math.max(2 ** 30, bytes.byteLength) } = options;
  const has = (name: string): boolean => members.some((own) => own.name === name);
  const member = (name: string): (typeof members)[number] => {
    const found = members.find((own) => own.name === name);
    if (found) return found;
    throw new ArgumentError(
      `loadNpz: the archive has no "${name}", so scipy.sparse.save_npz did not write it. ` +
        `For dense arrays, use loadArchive of @gpuarray/npy.`,
    );
  };
  const load = async (key: string, stated?: DType): Promise<GpuArray> => {
    const { name } = member(key);
    const wanted = stated === undefined ? [name] : { [name]: stated };
    return (await loadArchive(device, bytes, { ...options, members: wanted }))[name];
  };

  const format = await member("format").text();
  const reader = READERS.get(format);
  if (!reader) {
    throw new UnsupportedError(
      `loadNpz: the format is ${show(format)}, not csr, csc or coo. Call tocsr() before saving.`,
    );
  }
  const shape = checkSides("loadNpz", await readShape(member("shape")), 0);
  // CSC and COO can claim any number of rows in a few bytes.
  if (4 * shape[0] > maxBytes) {
    throw new ArgumentError(
      `loadNpz: ${shape[0]} rows need an indptr of over ${maxBytes} bytes. If you trust the file, raise maxBytes.`,
    );
  }
  using data = await load("data", dtype);
  const matrix = await reader({ shape, data, has, indices: load as Stored["indices"] });
  try {
    // A damaged structure is a late error, which belongs to this call.
    await awaitChecks(matrix.indices, matrix.indptr);
    return matrix;
  } catch (error) {
    matrix.dispose();
    throw error;
  }
}

const COMPLAINTS = [ArgumentError, DTypeError, IndexError, ShapeError, UnsupportedError];

/** Throws a complaint again, under the name of the function that the user called. */
function rename(error: unknown): never {
  const Kind = COMPLAINTS.find((kind) => error instanceof kind);
  throw Kind
    ? new Kind((error as Error).message.replace(/^\w+/, "loadNpz"), { cause: error })
    : error;
}

/** The matrix in a file, whose values must have `dtype`, after any narrowing. Nothing is cast. */
export function loadNpz<D extends DType>(
  device: Device,
  bytes: Bytes,
  options: LoadNpzOptions & { readonly dtype: D },
): Promise<CsrMatrix<D>>;
/** The matrix in a file from SciPy's `save_npz`, in CSR, CSC or COO format. */
export function loadNpz(device: Device, bytes: Bytes, options?: LoadNpzOptions): Promise<CsrMatrix>;
export async function loadNpz(
  device: Device,
  bytes: Bytes,
  options?: LoadNpzOptions & { readonly dtype?: DType },
): Promise<CsrMatrix> {
  const given = checkOptions("loadNpz", options, ["dtype", "narrow", "maxBytes"]);
  return read(device, bytes, given).catch(rename);
}

/** The bytes of a file that holds the matrix as it is now. SciPy's `load_npz` makes a `csr_array` of it. */
export async function saveNpz(
  a: CsrMatrix,
  options?: { readonly compress?: boolean },
): Promise<Uint8Array<ArrayBuffer>> {
  const { compress = true } = checkOptions("saveNpz", options, ["compress"]);
  checkFlag("saveNpz", "compress", compress);
  if (!isCsr(a)) {
    throw new ArgumentError(
      `saveNpz: a must be a CsrMatrix, not ${show(a)}. For dense arrays, use saveArchive of @gpuarray/npy.`,
    );
  }
  const { device, dtype, data, indices, indptr } = a;
  if (dtype === "float16") {
    throw new DTypeError(
      `saveNpz: SciPy has no sparse float16. Save a.withData(a.data.astype("float32")).`,
    );
  }
  using shape = device.array(a.shape, { dtype: "int64" });
  using isArray = device.array(true);
  const members = { indices, indptr, format: "csr", shape, data, _is_array: isArray };
  return await saveArchive(members, { compress });
}
