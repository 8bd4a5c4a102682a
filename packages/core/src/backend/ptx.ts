// NVIDIA's tensor cores, as inline PTX that both CUDA C and NVIDIA's OpenCL C take. A fragment is an
// array of registers, made of blocks of 8 rows. In each block, four neighbouring threads hold a row.
import type { Fragment, FragmentShape, FragmentStep } from "../ir/nodes.js";
import { range } from "../layout/shape.js";
import { grouped } from "./printer.js";

/** Each shape, after the first compute capability that has it. */
const SHAPES = [
  [80, "float16", 16, 16],
  [75, "float16", 16, 8],
  [80, "tf32", 16, 8],
  [90, "float64", 16, 4],
  [80, "float64", 8, 4],
] as const;

/** The `fragments` of an NVIDIA GPU, by a compute capability such as 90. Without one, all of them. */
export const ptxFragments = (capability = Infinity): FragmentShape[] =>
  SHAPES.filter(([first]) => capability >= first).map(([, input, side, k]) => ({
    input,
    m: side,
    n: side,
    k,
    threads: 32,
  }));

/** PTX's names for the factors and the sums, and the depth of a block of a factor. */
const INPUTS = {
  float16: { factor: "f16", sum: "f32", depth: 8 },
  tf32: { factor: "tf32", sum: "f32", depth: 4 },
  float64: { factor: "f64", sum: "f64", depth: 4 },
};

/** A thread has one register in each block of a factor, and two in each block of a sum. */
function registersOf({ name, role, shape: { input, m, k } }: Fragment): {
  type: string;
  constraint: string;
  cells: string[];
} {
  const count = (m / 8) * (role === "sum" ? m / 4 : k / INPUTS[input].depth);
  const [type, constraint] =
    input === "float64" ? ["double", "d"] : role === "sum" ? ["float", "f"] : ["unsigned", "r"];
  return { type, constraint, cells: range(count).map((i) => `${name}[${i}]`) };
}

/** The row and the column of a block, counted in blocks. Only the right factor lists them by rows. */
function placeOf({ role, shape: { input, m, k } }: Fragment, block: number): [number, number] {
  const [rows, columns] = [m / 8, k / INPUTS[input].depth];
  return role === "right"
    ? [Math.floor(block / columns), block % columns]
    : [block % rows, Math.floor(block / rows)];
}

const operands = (constraint: string, cells: readonly string[]): string =>
  cells.map((cell) => `"${constraint}"(${cell})`).join(", ");

const placeholders = (first: number, count: number): string =>
  `{${range(count)
    .map((i) => `%${first + i}`)
    .join(", ")}}`;

/** An instruction takes 8 columns of the sum. */
function multiplyAdd(fragments: readonly Fragment[]): string[] {
  const { input, m, n, k } = fragments[0].shape;
  const { factor, sum } = INPUTS[input];
  const [sums, left, right] = fragments.map(registersOf);
  return range(n / 8).map((i) => {
    const [c, b] = [sums, right].map(({ cells }) =>
      cells.slice((i * cells.length * 8) / n, ((i + 1) * cells.length * 8) / n),
    );
    const a = left.cells;
    const lists = [
      placeholders(0, c.length),
      placeholders(c.length, a.length),
      placeholders(c.length + a.length, b.length),
    ];
    return (
      `asm volatile("mma.sync.aligned.m${m}n8k${k}.row.col.${sum}.${factor}.${factor}.${sum} ` +
      `${[...lists, lists[0]].join(", ")};" : ${operands(`+${sums.constraint}`, c)} : ` +
      `${operands(left.constraint, [...a, ...b])});`
    );
  });
}

export function printPtx(
  step: FragmentStep,
  index: string,
  thread: string,
  sharedAddress?: (cell: string) => string,
): string[] {
  if (!sharedAddress) throw new TypeError("A target with fragments must print shared addresses.");
  const { fragment } = step;
  const { type, constraint, cells } = registersOf(fragment);
  if (step.step === "fill") return [`${type} ${fragment.name}[${cells.length}] = {0};`];
  if (step.step === "multiplyAdd") return multiplyAdd([fragment, step.left, step.right]);

  const { shared, offset, stride, isTransposed } = step;
  const cellAt = (line: string, along: string): string =>
    `${shared.name}[${grouped(index)} + ${line} * ${stride} + ${along}]`;
  const [ownRow, ownColumn] = [`(${thread} >> 2 & 7)`, `(${thread} & 3)`];
  // Compilers keep a register for each address, unless its constant part is spelled apart.
  const bytes = shared.cell === "float64" ? 8 : 4;

  if (step.step === "store") {
    const name = INPUTS[fragment.shape.input].sum;
    return range(cells.length / 2).map((block) => {
      const [row, column] = placeOf(fragment, block);
      return (
        `asm volatile("st.shared.v2.${name} [%0+${bytes * (offset + 8 * (row * stride + column))}], {%1, %2};" :: ` +
        `"r"(${sharedAddress(cellAt(ownRow, `${ownColumn} * 2`))}), ` +
        `${operands(constraint, cells.slice(2 * block, 2 * block + 2))} : "memory");`
      );
    });
  }

  const ordered = <T>(place: T[]): T[] => (isTransposed ? place.reverse() : place);
  if (fragment.shape.input !== "float16") {
    const [ownLine, ownAlong] = ordered([ownRow, ownColumn]);
    return cells.map((cell, block) => {
      const [row, column] = placeOf(fragment, block);
      const [line, along] = ordered([8 * row, 4 * column]);
      const element = `(&${cellAt(ownLine, ownAlong)})[${offset + line * stride + along}]`;
      // Left to themselves, tensor cores would cut a float32 short.
      return fragment.shape.input === "tf32"
        ? `asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(${cell}) : "r"(${element}));`
        : `${cell} = ${element};`;
    });
  }

  // Each eight threads give the addresses of one block's lines. Two bits of the thread say which.
  const [line, along] = ordered([0, 1]).map((axis) => {
    const block = [1, 2].find((own) => own < cells.length && placeOf(fragment, own)[axis] > 0);
    return block ? `(${thread} >> ${2 + block} & 1)` : "0";
  });
  const address = sharedAddress(cellAt(`(${line} * 8 + (${thread} & 7))`, `${along} * 4`));
  return [
    `asm volatile("ldmatrix.sync.aligned.m8n8.x${cells.length}${isTransposed ? ".trans" : ""}.shared.b16 ` +
      `${placeholders(0, cells.length)}, [%${cells.length}+${bytes * offset}];" : ${operands("=r", cells)} : "r"(${address}) : "memory");`,
  ];
}
