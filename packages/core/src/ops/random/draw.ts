// Fills an array from Philox blocks. A block's counter is its place in the array and the number of
// the draw, so no element depends on which thread made it.
import type { GpuArray } from "../../api/array.js";
import type { Context, Planner } from "../../api/context.js";
import type { ScalarArgument, Template } from "../../api/launch.js";
import { itemSize, type DType } from "../../dtype/dtypes.js";
import { encode } from "../../dtype/elements.js";
import { asData } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import { fromWords } from "../../kernels/words.js";
import { ceilDiv, type Shape } from "../../layout/shape.js";
import { philox } from "./philox.js";

/** A block as four uint32s, or two uint64s for a 64-bit dtype. Each `attempt` gives other bits. */
export type Bits = (attempt?: Value) => Value[];

/** One element of `dtype` for each of a block's integers. */
export interface Distribution {
  (bits: Bits, parameters: Value[], dtype: DType): Value[];
  /** For one that makes a single element of a block, which it gets as uint32s in any dtype. */
  readonly perBlock?: 1;
}

/** The state is the seed, then the number of draws so far. */
const [SEED, DRAWS] = [0, 1];

/** No array has 2⁴⁸ blocks, which leaves the top of their numbers to count attempts. */
const ATTEMPT_SHIFT = 16;

export const createState = (context: Context, seed: bigint): GpuArray =>
  context.upload("random", encode([seed, 0n], "uint64"), [2], "uint64");

const widthOf = ({ perBlock }: Distribution, dtype: DType): number =>
  perBlock ?? (itemSize(dtype) === 8 ? 2 : 4);

/** The low and the high word, even of a 32-bit index. */
export const bothWordsOf = (x: Value): Value[] =>
  [x, x.shr(32)].map((half) => half.astype("uint32"));

interface Args {
  readonly state: GpuArray;
  readonly out: GpuArray;
  readonly parameters: readonly ScalarArgument[];
  readonly blocks: number;
  readonly blocksPerThread: number;
}

/** Several blocks to a thread share the wait for the state, and the schedule of its key. */
const MOST_ROUNDS = 8;

const drawTemplate: Template<Args, Distribution> = {
  name: "draw",
  fills: true,
  body(k, { state, out, parameters, blocks, blocksPerThread }, distribution) {
    const width = widthOf(distribution, out.dtype);
    const [key, draw] = [SEED, DRAWS].map((i) => bothWordsOf(state.load(k.index(i))));
    const scalars = parameters.map((parameter) => parameter.at());

    const fill = (block: Value): void => {
      const [low, high] = bothWordsOf(asData(block));
      const bits: Bits = (attempt) => {
        const marked = attempt ? high.or(attempt.shl(ATTEMPT_SHIFT)) : high;
        const [a, b, c, d] = philox([low, marked, ...draw], key);
        return width === 2 ? [fromWords([a, b]), fromWords([c, d])] : [a, b, c, d];
      };
      const values = distribution(bits, scalars, out.dtype);
      const start = block.mul(width);
      const room = out.length(0).sub(start);
      const storeTail = (): void =>
        values
          .slice(0, -1)
          .forEach((value, i) => k.when(room.gt(i), () => out.store(start.add(i), value)));
      k.when(room.ge(width), () => out.storeRun(start, values), storeTail);
    };

    const span = blocksPerThread.mul(k.groupSize);
    const first = k.group.mul(span).add(k.thread);
    k.loop({ start: first, stop: k.group.add(1).mul(span).min(blocks), step: k.groupSize }, fill);
  },
};

/** A launch of its own, because every group of a draw reads the count, in no known order. */
const advanceTemplate: Template<{ readonly state: GpuArray }> = {
  name: "advance",
  body: (k, { state }) => state.store(k.index(DRAWS), state.load(k.index(DRAWS)).add(1)),
};

/** The next draw. The state advances on the device, so that repeating the launches draws afresh. */
export function planDraw(
  planner: Planner,
  state: GpuArray,
  distribution: Distribution,
  shape: Shape,
  dtype: DType,
  parameters: readonly ScalarArgument[],
): GpuArray {
  const out = planner.allocate(shape, dtype);
  const blocks = ceilDiv(out.size, widthOf(distribution, dtype));
  const { groupSize, vectorsPerThread, fillingGroups } = planner.profile;
  const rounds = ceilDiv(blocks, 4 * fillingGroups * groupSize * vectorsPerThread);
  const blocksPerThread = vectorsPerThread * Math.min(Math.max(rounds, 1), MOST_ROUNDS);
  planner.launch(drawTemplate, {
    args: { state, out: out.reshape(out.size), parameters, blocks, blocksPerThread },
    spec: distribution,
    groups: ceilDiv(blocks, groupSize * blocksPerThread),
  });
  planner.launch(advanceTemplate, { args: { state }, spec: undefined, groups: 1, groupSize: 1 });
  return out;
}
