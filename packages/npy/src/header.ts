// A .npy file is a magic string, a version, a length, a Python dict of that length, and elements.
import { ArgumentError, DTypeError, type DType, type Order, type Shape } from "@gpuarray/core";
import { checkShape } from "./arguments.js";
import { codeOf, dtypeOfCode, itemSize } from "./elements.js";

export interface Header {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly order: Order;
}

/** A header with NumPy's own name for its elements, such as `<f4`. */
interface Fields extends Omit<Header, "dtype"> {
  readonly descr: string;
}

export interface Contents extends Header {
  readonly isBigEndian: boolean;
  /** Where the elements lie in the file. */
  readonly start: number;
  readonly end: number;
}

/** It runs on import, and Jest's jsdom has no TextEncoder. */
const ascii = (text: string): Uint8Array => Uint8Array.from(text, (char) => char.charCodeAt(0));

const MAGIC = [0x93, ...ascii("NUMPY")];
const ZIP_MAGIC = [...ascii("PK")];

/** NumPy's own limit. It also bounds the time that the patterns below can take. */
const LONGEST_HEADER = 10_000;
/** A file's first bytes, up to this many, hold all of any header that is allowed. */
export const HEAD_BYTES = MAGIC.length + 6 + LONGEST_HEADER;
const ALIGNMENT = 64;
/** NumPy leaves room for this many digits of the slowest axis, so that a file can grow in place. */
const GROWTH_DIGITS = 21;

const ENTRY = /\s*(['"])(\w+)\1\s*:\s*('[^']*'|"[^"]*"|\([^()]*\)|\w+)\s*(?:,|$)/gy;
const STRUCTURED = /['"]descr['"]\s*:\s*\[/;
/** Python 2 wrote an L after long integers. */
const TUPLE = /^\(\s*(?:\d+L?\s*(?:,\s*|(?=\))))*\)$/;

const startsWith = (bytes: Uint8Array, prefix: readonly number[]): boolean =>
  prefix.every((byte, i) => bytes[i] === byte);

export const isNpy = (bytes: Uint8Array): boolean => startsWith(bytes, MAGIC);

export function checkLength(operation: string, size: number, needed: number, what: string): void {
  if (needed <= size) return;
  throw new ArgumentError(
    `${operation}: the file is truncated. It needs ${needed} bytes to hold ${what}, but has ${size}.`,
  );
}

/** The header's text, and where the elements start. */
function locateHeader(
  operation: string,
  file: Uint8Array,
  size: number,
): [text: string, end: number] {
  if (!startsWith(file, MAGIC.slice(0, file.length))) {
    const hint = startsWith(file, ZIP_MAGIC) ? " It is a zip archive: use loadArchive." : "";
    throw new ArgumentError(`${operation}: this is no .npy file, which starts \\x93NUMPY.${hint}`);
  }
  checkLength(operation, size, MAGIC.length + 6, "a header");
  const [major, minor] = file.subarray(MAGIC.length);
  if (major < 1 || major > 3 || minor !== 0) {
    throw new ArgumentError(
      `${operation}: the file has format version ${major}.${minor}. Only 1.0, 2.0 and 3.0 are known.`,
    );
  }
  const view = new DataView(file.buffer, file.byteOffset + MAGIC.length + 2);
  const start = MAGIC.length + (major === 1 ? 4 : 6);
  const length = major === 1 ? view.getUint16(0, true) : view.getUint32(0, true);
  checkLength(operation, size, start + length, "its header");
  if (length > LONGEST_HEADER) {
    throw new ArgumentError(
      `${operation}: a header of ${length} bytes is over the limit of ${LONGEST_HEADER}. ` +
        `Only structured arrays need one so long: save each field as an array of its own.`,
    );
  }
  // Versions differ in their encoding only outside ASCII, which no numeric array's header leaves.
  const text = new TextDecoder().decode(file.subarray(start, start + length));
  if (text.endsWith("\r")) {
    throw new ArgumentError(
      `${operation}: the file's line ends were converted, which damages it. Copy it again as binary.`,
    );
  }
  return [text.trim(), start + length];
}

/** The source text of each value in a flat Python dict, or nothing if it is not one. */
function parseDict(text: string): Map<string, string> | undefined {
  if (!text.startsWith("{") || !text.endsWith("}")) return undefined;
  const body = text.slice(1, -1).trim();
  const entries = [...body.matchAll(ENTRY)];
  if (entries.map(([whole]) => whole).join("") !== body) return undefined;
  return new Map(entries.map(([, , key, value]) => [key, value]));
}

function parseDType(operation: string, descr: string): DType {
  const code = descr.replace(/^[<>|=]/, "");
  const dtype = dtypeOfCode(code);
  if (dtype) return dtype;
  const held = code.startsWith("O") ? "pickled Python objects" : `elements of type '${descr}'`;
  throw new DTypeError(
    `${operation}: the file holds ${held}. Convert them to a numeric dtype with astype before saving.`,
  );
}

/** What a header says, whatever its elements are, and where those start. */
export function parseFields(
  operation: string,
  head: Uint8Array,
  size: number,
): Fields & { readonly start: number } {
  const [text, start] = locateHeader(operation, head, size);
  if (STRUCTURED.test(text)) {
    throw new DTypeError(
      `${operation}: the file holds a structured array. Save each field as an array of its own.`,
    );
  }
  const dict = parseDict(text);
  const [quoted, isFortran, tuple] = ["descr", "fortran_order", "shape"].map(
    (key) => dict?.get(key) ?? "",
  );
  const isValid = /^['"]/.test(quoted) && /^(True|False)$/.test(isFortran) && TUPLE.test(tuple);
  if (dict?.size !== 3 || !isValid) {
    throw new ArgumentError(
      `${operation}: the header is damaged. Expected descr, fortran_order and shape, ` +
        `not ${JSON.stringify(text.slice(0, 120))}.`,
    );
  }
  const shape = (tuple.match(/\d+/g) ?? []).map(Number);
  return { descr: quoted.slice(1, -1), shape, order: isFortran === "True" ? "F" : "C", start };
}

/** Reads the head of a file of `size` bytes, and checks that they hold all that it claims. */
export function parseHeader(operation: string, head: Uint8Array, size: number): Contents {
  const { descr, shape, order, start } = parseFields(operation, head, size);
  const dtype = parseDType(operation, descr);
  const count = shape.includes(0) ? 0 : shape.reduce((product, length) => product * length, 1);
  const end = start + count * itemSize(dtype);
  checkLength(operation, size, end, `${dtype} of shape [${shape.join(", ")}]`);
  checkShape(operation, shape);
  return { dtype, shape, order, isBigEndian: descr.startsWith(">"), start, end };
}

/** What NumPy writes before little-endian elements. */
export const composeHeader = ({ dtype, shape, order }: Header): Uint8Array<ArrayBuffer> =>
  composeFields({ descr: (itemSize(dtype) === 1 ? "|" : "<") + codeOf(dtype), shape, order });

/** Version 1 has room for any shape. */
export function composeFields({ descr, shape, order }: Fields): Uint8Array<ArrayBuffer> {
  const tuple = shape.join(", ") + (shape.length === 1 ? "," : "");
  const isFortran = order === "F" ? "True" : "False";
  const dict = `{'descr': '${descr}', 'fortran_order': ${isFortran}, 'shape': (${tuple}), }`;
  const slowest = shape.at(order === "F" ? -1 : 0);
  const room = slowest === undefined ? 0 : GROWTH_DIGITS - String(slowest).length;
  const start = MAGIC.length + 4;
  const end = ALIGNMENT * (Math.floor((start + dict.length + room + 1) / ALIGNMENT) + 1);
  const length = end - start;
  const text = ascii(`${dict.padEnd(length - 1)}\n`);
  return Uint8Array.of(...MAGIC, 1, 0, length & 0xff, length >> 8, ...text);
}

export function joined(header: Uint8Array, elements: Uint8Array): Uint8Array<ArrayBuffer> {
  const file = new Uint8Array(header.length + elements.length);
  file.set(header);
  file.set(elements, header.length);
  return file;
}
