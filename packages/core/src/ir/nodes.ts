// The kernel IR that backends print. It has machine types only: the builder has already lowered
// every other dtype, and every operator that the backend's `Target` does not list.
import type { DType } from "../dtype/dtypes.js";

/** The types that a backend computes in. Every dtype is lowered to them. */
export type MachineType = "bool" | "int32" | "uint32" | "int64" | "uint64" | "float32" | "float64";

/** What memory holds. `uint8` and `uint16` cells load as `uint32`, and keep its low bits. */
export type CellType = Exclude<MachineType, "bool"> | "uint8" | "uint16";

/**
 * Operators that every backend has. Floats follow IEEE 754, NaN included. Unsigned arithmetic wraps.
 * The builder never emits signed overflow, an integer division by zero, a shift by the type's width
 * or more, or a cast of a float that the integer type cannot hold.
 */
export type BasicOperator =
  | ("add" | "sub" | "mul" | "div" | "neg" | "eq" | "ne" | "lt" | "le")
  // Bitwise on integers, logical on bool. `shr` extends the sign of signed types.
  | ("and" | "or" | "xor" | "not" | "shl" | "shr")
  // Integers only. `rem` truncates, and `leadingZeros` takes uint32.
  | ("rem" | "min" | "max" | "leadingZeros")
  // Floats only. `mulAdd` may or may not round its product, and `rint` rounds ties to even.
  | ("mulAdd" | "abs" | "sqrt" | "floor" | "ceil" | "trunc" | "rint" | "isNan")
  // `cast` converts between numeric types, and `bitcast` between float32 and uint32.
  | ("select" | "cast" | "bitcast")
  // The two uint32 halves of a float64.
  | ("lowWord" | "highWord" | "fromWords");

/** Maths functions by their names in C. A backend lists those it has to within 4 ULP. */
export const MATH_OPERATORS = [
  ...(["exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "pow", "cbrt", "hypot"] as const),
  ...(["sin", "cos", "tan", "asin", "acos", "atan", "atan2"] as const),
  ...(["sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "fmod"] as const),
] as const;
export type MathOperator = (typeof MATH_OPERATORS)[number];

/** Operators that the builder expands into basic ones for a backend that lacks them. */
export type OptionalOperator =
  | MathOperator
  // The high word of a product of two uint32.
  | "mulHigh"
  // Between float32 and the bits of a float16 in a uint32, rounding to nearest even.
  | ("halfToFloat" | "floatToHalf");

export type Operator = BasicOperator | OptionalOperator;

export declare const OPAQUE: unique symbol;

/** The type of `float64Formulas`, which only core can look into. */
export interface Float64Formulas {
  readonly [OPAQUE]: "float64Formulas";
}

/** What a backend's language can express. */
export interface Target {
  readonly float64: boolean;
  readonly int64: boolean;
  /** Whether buffers can have `uint8` and `uint16` cells. */
  readonly narrowCells: boolean;
  /** How many consecutive threads `shuffle` connects; 1 if there is no such operation. */
  readonly subgroupSize: number;
  /** An entry such as `"pow:float64"` claims the operator for that type alone. */
  readonly operators: readonly (OptionalOperator | `${MathOperator}:float64`)[];
  /** `float64Formulas`, if it has float64 but not every maths operator for it. */
  readonly float64Formulas?: Float64Formulas;
  /** @internal Set by `softwareFloat64`. Kernels are then traced with float64, which this takes out again. */
  readonly withoutDoubles?: (operation: string, kernel: Kernel) => Kernel;
  /** Atomic updates beyond those of int32 and uint32, which every backend has. */
  readonly atomics?: readonly `${AtomicOperator}:${"uint64" | "float32" | "float64"}`[];
  /** Whether a raw kernel's array can start in mid-buffer. If not, core passes it a copy. */
  readonly pointers?: boolean;
  /** Whether the backend prints a `Call`. If not, core inlines every function. */
  readonly calls?: boolean;
  /**
   * The products that its tensor cores take, the fastest first. It must then print a `FragmentStep`.
   * Core stops using a shape once `compile` has thrown a `CompileError` for a kernel with it.
   */
  readonly fragments?: readonly FragmentShape[];
}

/** A value that is known when the kernel is traced. */
export interface Constant {
  readonly kind: "constant";
  readonly type: MachineType;
  /** A bigint exactly when the type is a 64-bit integer. */
  readonly value: number | bigint | boolean;
}

/** A field of the launch's argument bytes, little-endian and laid out like a C struct. */
export interface Parameter {
  readonly kind: "parameter";
  readonly type: Exclude<MachineType, "bool">;
  readonly name: string;
  readonly byteOffset: number;
}

/** The thread's index in its group, or the group's index along one axis of the grid. */
export interface Builtin {
  readonly kind: "builtin";
  readonly type: "int32";
  readonly name: "thread" | "groupX" | "groupY";
}

/** A name for a value in one thread. Only mutable ones are assigned to. */
export interface Local {
  readonly kind: "local";
  readonly type: MachineType;
  readonly name: string;
  readonly isMutable: boolean;
}

/** An operator applied to operands. */
export interface Operation {
  readonly kind: "operation";
  readonly type: MachineType;
  readonly operator: Operator;
  readonly operands: readonly Expression[];
}

/** Expressions have no effects, so they may be evaluated twice or not at all. */
export type Expression = Constant | Parameter | Builtin | Local | Operation;

/** A device buffer. No two buffers of one launch are the same. */
export interface BufferMemory {
  readonly space: "buffer";
  readonly name: string;
  readonly cell: CellType;
}

/** An array that the threads of a group share. It starts out with unknown contents. */
export interface SharedMemory {
  readonly space: "shared";
  readonly name: string;
  readonly cell: CellType;
  readonly length: number;
}

/** What a kernel loads from and stores to. */
export type Memory = BufferMemory | SharedMemory;

/** Atomic updates of a cell. Each gives the value from before, and none fails spuriously. */
export type AtomicOperator =
  ("add" | "min" | "max" | "and" | "or" | "xor") | ("exchange" | "compareExchange");

/**
 * A load or store moves consecutive cells: a power of two of them, 16 bytes at most, from an index
 * that is a multiple of their number. `Extra` is any further statement that the `Target` claims.
 */
export type Statement<Extra = never> =
  | Extra
  | { readonly kind: "let"; readonly local: Local; readonly value: Expression }
  | { readonly kind: "assign"; readonly local: Local; readonly value: Expression }
  | {
      readonly kind: "load";
      readonly locals: readonly Local[];
      readonly memory: Memory;
      readonly index: Expression;
      /** Set if the whole group loads one shared cell between two barriers. WGSL must be told. */
      readonly isUniform?: boolean;
    }
  | {
      readonly kind: "store";
      readonly memory: Memory;
      readonly index: Expression;
      readonly values: readonly Expression[];
    }
  // It sees the cell as the type of `value`, which may be the unsigned integer of the same size.
  | {
      readonly kind: "atomic";
      readonly local: Local;
      readonly operator: AtomicOperator;
      readonly memory: Memory;
      readonly index: Expression;
      readonly value: Expression;
      /** What `compareExchange` must find in the cell to store `value`. */
      readonly expected?: Expression;
    }
  // Takes `value` from the thread whose index differs in the bits of `mask`. All threads take part.
  | {
      readonly kind: "shuffle";
      readonly local: Local;
      readonly value: Expression;
      readonly mask: number;
    }
  | {
      readonly kind: "if";
      readonly condition: Expression;
      readonly body: Block<Extra>;
      readonly otherwise: Block<Extra>;
    }
  // Counts up from `start` while below `stop`. `unroll` is a hint, and 1 leaves it to the compiler.
  | {
      readonly kind: "for";
      readonly local: Local;
      readonly start: Expression;
      readonly stop: Expression;
      readonly step: Expression;
      readonly unroll: number;
      readonly body: Block<Extra>;
    }
  | { readonly kind: "loop"; readonly body: Block<Extra> }
  | { readonly kind: "break" }
  // Waits for the whole group and orders its shared memory. All threads reach it together.
  | { readonly kind: "barrier"; readonly ordersBuffers?: boolean };

/** Statements that run in order. */
export type Block<Extra = never> = readonly Statement<Extra>[];

/** The statement of one kind. */
export type StatementOf<K extends Statement["kind"]> = Extract<Statement, { kind: K }>;

/**
 * A function of its parameters alone: it sees no memory, thread or argument of the launch. It may
 * call others, but never itself. Its locals have a scope of their own.
 */
export interface PureFunction {
  readonly name: string;
  readonly parameters: readonly Local[];
  readonly body: Block<Call>;
  /** One or more, evaluated after `body`. */
  readonly results: readonly Expression[];
}

/** Declares a local for each result of a function. Only a target with `calls` is given one. */
export interface Call {
  readonly kind: "call";
  readonly locals: readonly Local[];
  readonly callee: PureFunction;
  readonly operands: readonly Expression[];
}

/** An `m` by `k` matrix times a `k` by `n` one. Each is a power of two from 4 to 16, and `m` and `n` from 8. */
export interface FragmentShape {
  /** A `"tf32"` is a float32 that a load rounds to 11 bits. Sums are float32, or float64 for float64. */
  readonly input: "float16" | "tf32" | "float64";
  readonly m: number;
  readonly n: number;
  readonly k: number;
  /** How many consecutive threads hold a fragment between them. */
  readonly threads: number;
}

/** A matrix in registers, in a layout that only the backend knows: `m` by `k`, `n` by `k`, or `m` by `n`. */
export interface Fragment {
  readonly name: string;
  readonly role: "left" | "right" | "sum";
  readonly shape: FragmentShape;
}

/** All of a group's threads take each step together, and those of one fragment with the same `index`. */
export type FragmentStep = { readonly kind: "fragment"; readonly fragment: Fragment } &
  // Declares it, full of zeros.
  (
    | { readonly step: "fill" }
    // Adds left · rightᵀ to a sum.
    | { readonly step: "multiplyAdd"; readonly left: Fragment; readonly right: Fragment }
    // Factors are loaded, and sums stored. Cells are float64, or else uint32 that hold the elements' bits.
    | {
        readonly step: "load" | "store";
        readonly shared: SharedMemory;
        /** The first cell is at their sum. They and the stride are multiples of 16 bytes. */
        readonly index: Expression;
        readonly offset: number;
        /** The cells from one line to the next. */
        readonly stride: number;
        /** Whether those lines are its columns, and not its rows. Never so for a sum. */
        readonly isTransposed: boolean;
      }
  );

/** The statements of `calls` and `fragments`. It never grows: a later claim gets a union of its own. */
export type Extension = Call | FragmentStep;

/** Counts along three axes, of the threads in a group or the groups in a launch. */
export type Grid = readonly [x: number, y: number, z: number];

/** What a kernel may do to an array. `"atomic"` declares the elements so, where a language must. */
export type ArrayAccess = "read" | "readwrite" | "atomic";

/** A raw kernel's text, and the names by which it knows its arguments. */
export interface Verbatim {
  /** Declarations that stand before the kernel. */
  readonly header: string;
  readonly body: string;
  /** On a target without `pointers`, each has a buffer to itself, and an offset of 0. */
  readonly arrays: readonly {
    readonly name: string;
    readonly dtype: DType;
    readonly access: ArrayAccess;
    readonly buffer: BufferMemory;
    readonly offset: Parameter;
  }[];
  readonly scalars: readonly { readonly name: string; readonly parameter: Parameter }[];
}

/** A whole kernel. Every name in it is a unique identifier that clashes with no keyword. */
export interface Kernel<Extra = never> {
  readonly name: string;
  readonly groupSize: number;
  /** `groupSize` by axis. Only a raw kernel has more than the first. */
  readonly groupShape: Grid;
  /** A hint: how many groups should fit on one core at once, which limits their registers. */
  readonly residentGroups?: number;
  readonly buffers: readonly BufferMemory[];
  readonly shared: readonly SharedMemory[];
  readonly parameters: readonly Parameter[];
  /** The size of the argument bytes, padded as a C struct is. */
  readonly argumentBytes: number;
  readonly body: Block<Extra>;
  /** Stands in for `body` in a raw kernel, which only a backend with a `dialect` is given. */
  readonly verbatim?: Verbatim;
}

/** The type that a cell loads as. */
export const typeOfCell = (cell: CellType): MachineType =>
  cell === "uint8" || cell === "uint16" ? "uint32" : cell;
