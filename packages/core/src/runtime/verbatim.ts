// Makes an IR kernel of a raw one, so that backends print, compile and launch both alike.
import type { RawArguments, RawTemplate } from "../api/launch.js";
import type { BackendDescription } from "../backend/contract.js";
import { UnsupportedError } from "../errors.js";
import { tracing } from "../ir/builder.js";
import type { Grid, Kernel, Parameter } from "../ir/nodes.js";
import { Tensor, type Source } from "../ir/tensor.js";
import { sizeOf } from "../layout/shape.js";
import type { Binder } from "./binding.js";

export function buildRawKernel(
  { name, params, sources }: RawTemplate,
  { backend, dialect, target }: BackendDescription,
  groupShape: Grid,
  binder: Binder,
  args: RawArguments,
): Kernel {
  const source = dialect === undefined ? undefined : sources.get(dialect);
  if (!source) {
    const wanted = dialect ? `needs source.${dialect}. Add it, or` : "runs no raw kernel. Instead,";
    throw new UnsupportedError(
      `${name}: there is source for ${[...sources.keys()].join(", ")}, but the ${backend} ` +
        `backend ${wanted} write it with kernel, which runs on any backend.`,
    );
  }
  return tracing(name, target, (emitter) => {
    const bound = binder.bind(args) as Readonly<Record<string, Source>>;
    const arrays = params.flatMap(({ name, dtype, access }) => {
      const tensor = bound[name];
      if (!access || !(tensor instanceof Tensor)) return [];
      const offset = tensor.geometry.offset().parts[0] as Parameter;
      return [{ name, dtype, access, offset, buffer: tensor.storage.memory }];
    });
    const scalars = params.flatMap((param) => {
      if (param.access) return [];
      const { parts } = bound[param.name].at().astype(param.dtype);
      if (parts.length === 1) return [{ name: param.name, parameter: parts[0] as Parameter }];
      throw new UnsupportedError(
        `${name}: ${dialect} has no ${param.dtype} for ${param.name}. Use a dtype of 32 bits.`,
      );
    });
    const verbatim = { ...source, arrays, scalars };
    return { ...emitter.finish(name, sizeOf(groupShape)), groupShape, verbatim };
  });
}
