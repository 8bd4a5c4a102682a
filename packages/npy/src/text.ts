// One string in a .npy file. NumPy pads it with zeros, as bytes (`S`) or as code points (`U`).
import { ArgumentError, DTypeError } from "@gpuarray/core";
import { decodeElements } from "./elements.js";
import { checkLength, composeFields, joined, parseFields } from "./header.js";

const STRING = /^[<>|=]?([SU])(\d+)$/;
/** A small archive can expand to more than a JavaScript string holds. */
const LONGEST = 2 ** 22;
const LAST_CODE_POINT = 0x10ffff;

export function decodeText(operation: string, file: Uint8Array): string {
  const { descr, shape, start } = parseFields(operation, file, file.length);
  const [, kind, length] = STRING.exec(descr) ?? [];
  if (!kind || shape.length > 0) {
    throw new DTypeError(
      `${operation}: the file holds '${descr}' of shape [${shape.join(", ")}], not one string.`,
    );
  }
  if (Number(length) > LONGEST) {
    throw new ArgumentError(
      `${operation}: a string of length ${length} is over the limit of ${LONGEST}. Save it as an array of uint8.`,
    );
  }
  const end = start + Number(length) * (kind === "U" ? 4 : 1);
  checkLength(operation, file.length, end, "its string");
  const bytes = file.subarray(start, end);
  const units = kind === "U" ? decodeElements(bytes, "uint32", descr.startsWith(">")) : bytes;
  const used = units.subarray(0, units.findLastIndex(Boolean) + 1) as Uint8Array | Uint32Array;
  if (kind === "S") return new TextDecoder().decode(used);
  if (used.every((point) => point <= LAST_CODE_POINT))
    return Array.from(used, (point) => String.fromCodePoint(point)).join("");
  throw new ArgumentError(`${operation}: the string is damaged. It holds what is not Unicode.`);
}

/** As NumPy saves Python's `text.encode()`. */
export function encodeText(text: string): Uint8Array<ArrayBuffer> {
  // NumPy has no strings of length 0.
  const bytes = new TextEncoder().encode(text || "\0");
  const header = composeFields({ descr: `|S${bytes.length}`, shape: [], order: "C" });
  return joined(header, bytes);
}
