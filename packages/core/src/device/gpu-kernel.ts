import type { DeviceContext } from "./context.js";

export function compileKernel(context: DeviceContext, definition: unknown): unknown {
  return [context, definition];
}
