import type { Buffer } from "./buffers.js";
import { MAX_ARGUMENT_BYTES, type Layout } from "./programs.js";
import type { Watchdog } from "./watchdog.js";

/** A trie over a layout and its buffers. Its keys are weak, so a freed buffer takes its part along. */
interface Node {
  next?: WeakMap<Layout | Buffer, Node>;
  group?: GPUBindGroup;
}

/** A few long-lived buffers can be combined in very many ways. */
const MOST_BIND_GROUPS = 16384;

function child(node: Node, key: Layout | Buffer): Node {
  let found = (node.next ??= new WeakMap()).get(key);
  if (!found) node.next.set(key, (found = {}));
  return found;
}

/** Making a bind group costs several times what the rest of a dispatch does. */
export class BindGroups {
  #root: Node = {};
  #made = 0;

  constructor(
    private readonly device: GPUDevice,
    private readonly watchdog: Watchdog,
    /** Where arguments that are not immediate lie. It has `MAX_ARGUMENT_BYTES` after each offset. */
    private readonly uniforms: GPUBuffer,
  ) {}

  get(layout: Layout, buffers: readonly Buffer[]): GPUBindGroup {
    let node = child(this.#root, layout);
    for (const buffer of buffers) node = child(node, buffer);
    return (node.group ??= this.#create(layout, buffers));
  }

  #create(layout: Layout, buffers: readonly Buffer[]): GPUBindGroup {
    if (++this.#made % MOST_BIND_GROUPS === 0) this.#root = {};
    const entries = buffers.map(({ handle, size }, i): GPUBindGroupEntry => ({
      binding: i + 1,
      resource: { buffer: handle, size },
    }));
    if (!layout.hasImmediateArguments)
      entries.push({ binding: 0, resource: { buffer: this.uniforms, size: MAX_ARGUMENT_BYTES } });
    return this.watchdog.watch(
      () => this.device.createBindGroup({ layout: layout.bindings, entries }),
      buffers,
    );
  }
}
