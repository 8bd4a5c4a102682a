import {
  indent,
  memoriesWritten,
  type Extension,
  type Kernel,
  type Memory,
} from "@gpuarray/core/backend";
import { TYPES } from "./memory-types.js";

/** Binding 0 is kept for the arguments, and the buffers follow. `declare` gives `name: type`. */
export function printBindings(
  kernel: Kernel<Extension>,
  hasImmediateArguments: boolean,
  declare: (buffer: Memory) => string,
): string[] {
  const written = memoriesWritten(kernel);
  return [
    "struct Arguments {",
    ...indent(kernel.parameters.map(({ name, type }) => `${name}: ${TYPES[type]},`)),
    "}",
    "",
    `${hasImmediateArguments ? "var<immediate>" : "@group(0) @binding(0) var<uniform>"} args: Arguments;`,
    ...kernel.buffers.map((buffer, i) => {
      const access = written.has(buffer) ? "read_write" : "read";
      return `@group(0) @binding(${i + 1}) var<storage, ${access}> ${declare(buffer)};`;
    }),
  ];
}
