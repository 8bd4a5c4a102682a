// Exports that only gpuarray's own packages need. They were released, so they stay. Core imports
// the originals, which the tags here do not mark.
import * as errors from "../errors.js";
import type { Extension, Kernel, StatementOf } from "../ir/nodes.js";
import * as walk from "../ir/walk.js";
import type { NativeErrorCode } from "./native/queue.js";
import * as queue from "./native/queue.js";
import * as printer from "./printer.js";

/** A value as messages quote it. @deprecated Import it from `@gpuarray/core/library`. */
export const show: (value: unknown) => string = errors.show;

/** The kind of an addon's error. @deprecated Read the error's `code`. */
export const codeOf: (error: unknown) => NativeErrorCode | undefined = queue.codeOf;

/** An operand in parentheses. @deprecated Write them yourself; patterns get theirs from `Printer`. */
export const grouped: (text: string) => string = printer.grouped;

/** Every load, store and atomic update. @deprecated Filter `flatten(kernel.body)` by `kind`. */
export const accessesOf: (kernel: Kernel<Extension>) => StatementOf<"load" | "store" | "atomic">[] =
  walk.accessesOf;
