// The WGSL around a raw kernel's own text.
import { UnsupportedError } from "@gpuarray/core";
import {
  groupConstants,
  indent,
  type Extension,
  type Kernel,
  type Verbatim,
} from "@gpuarray/core/backend";
import { atomicWord, TYPES } from "./memory-types.js";
import { printBindings } from "./print-bindings.js";

const ELEMENTS: Readonly<Partial<Record<string, string>>> = {
  int32: TYPES.int32,
  uint32: TYPES.uint32,
  float32: TYPES.float32,
  complex64: "vec2f",
};

function declaration(
  kernel: Kernel<Extension>,
  { name, dtype, access }: Verbatim["arrays"][number],
): string {
  const element = ELEMENTS[dtype];
  if (element)
    return `${name}: array<${access === "atomic" ? `atomic<${atomicWord(dtype)}>` : element}>`;
  throw new UnsupportedError(
    `${kernel.name}: WGSL has no type for ${name}, a ${dtype} array. ` +
      `Use ${Object.keys(ELEMENTS).join(", ")}, or write it with kernel, which takes any dtype.`,
  );
}

export function printRaw(
  kernel: Kernel<Extension>,
  { header, body, arrays, scalars }: Verbatim,
  hasImmediateArguments: boolean,
): string {
  if (/\barrayLength\s*\(/.test(`${header}\n${body}`.replace(/\/\/.*|\/\*[^]*?\*\//g, ""))) {
    throw new UnsupportedError(
      `${kernel.name}: arrayLength would measure the pooled buffer, which may be longer than ` +
        `the array. Pass the length as a scalar.`,
    );
  }
  const declarations = new Map(arrays.map((x) => [x.buffer.name, declaration(kernel, x)]));
  return [
    // Directives must come first, and the order of declarations does not matter.
    header,
    ...groupConstants(kernel).map(([name, value]) => `const ${name} = ${value};`),
    ...printBindings(kernel, hasImmediateArguments, ({ name }) => declarations.get(name) as string),
    "",
    `@compute @workgroup_size(${kernel.groupShape.join(", ")})`,
    `fn ${kernel.name}(`,
    "  @builtin(global_invocation_id) global_id: vec3u,",
    "  @builtin(local_invocation_id) local_id: vec3u,",
    "  @builtin(local_invocation_index) local_index: u32,",
    "  @builtin(workgroup_id) group_id: vec3u,",
    "  @builtin(num_workgroups) group_count: vec3u,",
    ") {",
    ...indent(scalars.map(({ name, parameter }) => `let ${name} = args.${parameter.name};`)),
    body,
    "}\n",
  ].join("\n");
}
