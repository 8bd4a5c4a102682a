// What the author of a backend needs. This entry is the part of the API most likely to grow.
export type { ProfileFinder } from "./api/profile.js";
export { printC, type CFlavour } from "./backend/c-family.js";
export { chooseDevice, listOrNone } from "./backend/choice.js";
export type * from "./backend/collectives.js";
export { PRODUCT_ARGUMENTS } from "./backend/contract.js";
export type {
  Backend,
  BackendDescription,
  Compilation,
  ForeignBuffer,
  MatrixProduct,
  MatrixStrides,
  ProgramFacts,
  QueuedLaunch,
  Replay,
} from "./backend/contract.js";
export * from "./backend/deprecated.js";
export { NativeBackend, type NativeProgram, type NativeQueue } from "./backend/native.js";
export type { NativeErrorCode } from "./backend/native/queue.js";
export { floatBits, floatLiteral, groupConstants, indent, Printer } from "./backend/printer.js";
export type { Dialect, Patterns } from "./backend/printer.js";
export { ptxFragments } from "./backend/ptx.js";
export { checkDeviceOptions, createDevice } from "./device/device.js";
export { backendOf, bufferOf, wrapBuffer } from "./device/interop.js";
export type { BufferRange } from "./device/interop.js";
export { float64Formulas } from "./ir/maths/float64/index.js";
export { splitAtBarriers, type KernelPiece, type ThreadStretch } from "./ir/stretches.js";
export { MATH_OPERATORS } from "./ir/nodes.js";
export type {
  Block,
  Builtin,
  Call,
  CellType,
  Constant,
  Expression,
  Extension,
  Float64Formulas,
  Fragment,
  FragmentShape,
  FragmentStep,
  Grid,
  Kernel,
  Local,
  MachineType,
  Memory,
  Operation,
  Operator,
  Parameter,
  PureFunction,
  Statement,
  StatementOf,
  Target,
  Verbatim,
} from "./ir/nodes.js";
export {
  blocksOf,
  breaksOut,
  flatten,
  localsRead,
  localsWritten,
  memoriesWritten,
} from "./ir/walk.js";
