export interface KernelCompiler {
  compile(definition: never): never;
}
