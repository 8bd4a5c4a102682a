/** The base of every error that gpuarray throws. */
export class GpuArrayError extends Error {
  override name = "GpuArrayError";
}

/** Shapes or axes do not fit the operation, or each other. */
export class ShapeError extends GpuArrayError {
  override name = "ShapeError";
}

/** The operation is not defined for a dtype, or a value would not survive conversion to one. */
export class DTypeError extends GpuArrayError {
  override name = "DTypeError";
}

/** An index is out of range. When the index lives on the device, reads of the result reject. */
export class IndexError extends GpuArrayError {
  override name = "IndexError";
}

/** An argument or option has the wrong type or value, or belongs to another device. */
export class ArgumentError extends GpuArrayError {
  override name = "ArgumentError";
}

/** An array or device was used after it was disposed. */
export class DisposedError extends GpuArrayError {
  override name = "DisposedError";
}

/** The device has no room for an allocation, even with the pool emptied. */
export class OutOfMemoryError extends GpuArrayError {
  override name = "OutOfMemoryError";
}

/** The request is valid, but beyond this device's dtypes or limits. */
export class UnsupportedError extends GpuArrayError {
  override name = "UnsupportedError";
}

/** A backend cannot open a device here. The message says what to install. */
export class UnavailableError extends GpuArrayError {
  override name = "UnavailableError";
}

/** The driver failed, or the device was lost. */
export class DeviceError extends GpuArrayError {
  override name = "DeviceError";
}

/** The driver's compiler rejected a kernel. */
export class CompileError extends GpuArrayError {
  override name = "CompileError";

  constructor(
    kernel: string,
    /** What the compiler said. */
    readonly log: string,
    /** The source that it was given. */
    readonly source: string,
  ) {
    const numbered = source.split("\n").map((line, i) => `${String(i + 1).padStart(4)}  ${line}`);
    super(`${kernel}: the kernel did not compile.\n${log.trim()}\n${numbered.join("\n")}`);
  }
}

/** A short rendering of any value, for error messages. */
export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) {
    const items = value.slice(0, 12).map((item) => (Array.isArray(item) ? "[...]" : show(item)));
    return `[${items.join(", ")}${value.length > items.length ? ", ..." : ""}]`;
  }
  if ("re" in value && "im" in value) {
    const [re, im] = [value.re, value.im].map((part) =>
      Object(part) === part ? "..." : show(part),
    );
    return `{ re: ${re}, im: ${im} }`;
  }
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return type === "Object" ? "an object" : `an object of type ${type}`;
}
