// Rows as the screen multiplies them, and the terms that turn a product into bounds on a score.
// docs/search.md proves the bounds, and names their parts as this file does.
import type { GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import type { Template } from "../../../api/launch.js";
import type { DType } from "../../../dtype/dtypes.js";
import { contracting } from "../../../ir/control.js";
import { groupScan } from "../../../ir/group.js";
import { constant } from "../../../ir/machine.js";
import { isFinite, isNan, opaque } from "../../../ir/maths/bits.js";
import { sqrt } from "../../../ir/maths/roots.js";
import { unravel, type Tensor } from "../../../ir/tensor.js";
import type { Value } from "../../../ir/value.js";
import type { Fold } from "../../../kernels/fold.js";
import { mapInto, type Compute } from "../../../kernels/map.js";
import { reduceInto } from "../../../kernels/reduce.js";
import { fromSortKey, keyDTypes, sortKey } from "../../../kernels/sort-keys.js";
import { sortRows } from "../../../kernels/sort.js";
import { variants } from "../../../kernels/variants.js";
import { accessAlong, WAVE } from "../../../layout/access.js";
import { ceilDiv, range } from "../../../layout/shape.js";

/** Cosines are screened as the Euclidean distances between rows of length 1. */
export type Geometry = "euclidean" | "dot" | "cosine";

export interface Frame {
  readonly geometry: Geometry;
  /** The dtype of the exact sums, and that of the product's operands. */
  readonly working: DType;
  readonly operand: DType;
}

/** The length of a stored row. It lifts all but negligible elements above float16's subnormals. */
const STORED_LENGTH = 2 ** 14;

/** Lengths in this range keep every step of a score within float32's. */
const [SHORTEST, LONGEST] = [2 ** -50, 2 ** 50];

/** A cosine divides by lengths, which magnifies what underflow takes from its sums. */
const SHORTEST_WITH_ANGLE = 2 ** -40;

/** Beyond any score of rows in that range. */
export const FAR = 2 ** 120;

const isModest = (x: Value, limit: number): Value => isFinite(x).and(x.abs().lt(limit));

const isInRange = (squares: Value): Value => isModest(squares, LONGEST ** 2);

/** What scales a row to length 1. It is NaN if the row has no angle, and 0 if it is out of range. */
function unitFactor(squares: Value): Value {
  const isKnown = isInRange(squares).and(squares.gt(SHORTEST_WITH_ANGLE ** 2));
  const factor = isKnown.select(sqrt(squares).div(squares), 0);
  return isNan(squares).or(squares.eq(0)).select(NaN, factor);
}

const add: Fold["combine"] = (a, b) => a.map((sum, i) => sum.add(b[i]));

const unitFold = variants((working: DType): Fold => ({
  map: ([x]) => [x.astype(working).mul(x.astype(working))],
  identity: () => [0],
  combine: add,
  finish: ([squares]) => [unitFactor(squares)],
}));

const keyOfElement: Compute<DType> = ([x, factor], working) =>
  sortKey(x.astype(working).mul(factor ?? 1), "ascending");

const modestOrZero: Compute<DType> = ([key], working) => {
  const x = fromSortKey(key, working);
  return [isModest(x, LONGEST).select(x, 0)];
};

/** Stored rows are padded with zeros to a multiple of this, for the widest loads. */
const WIDTH = 8;

/** Tensor cores get rows in pieces of whole stages. Those of many rows lie side by side, so a stage is one stretch of memory. */
export const PIECE = 32;

export function paddedDepth(operand: DType, depth: number): number {
  const unit = operand === "float16" ? PIECE : WIDTH;
  return unit * ceilDiv(depth, unit);
}

/** Any centre gives true bounds, and one amid the points gives tight ones. No outlier can move a median away. */
export function centreOf(planner: Planner, { geometry, working }: Frame, data: GpuArray): GpuArray {
  const some = data.slice({ step: ceilDiv(data.shape[0], 256) | 1 });
  const [count, depth] = some.shape;
  const inputs = [some.T];
  if (geometry === "cosine") {
    inputs.push(planner.allocate([count], working));
    reduceInto(planner, unitFold(working), { inputs: [some], outputs: [inputs[1]] }, [1]);
  }
  const keys = planner.allocate([depth, count], keyDTypes(working)[0]);
  mapInto(planner, keyOfElement, inputs, [keys], working);
  const centre = planner.allocate([depth], working);
  mapInto(
    planner,
    modestOrZero,
    [sortRows(planner, [keys])[0].slice(":", count >> 1)],
    [centre],
    working,
  );
  return centre;
}

/** Rows as operands, and a few float32 terms for each. */
export interface Estimates {
  /** Of shape `[pieces, rows, their length]`. */
  readonly rows: GpuArray;
  readonly terms: GpuArray;
}

/** What is known of a row once it has been measured. Lengths are 0 unless it is in range. */
interface Measured {
  readonly length: Value;
  readonly lengthFromOrigin: Value;
  /** Whether all its distances are NaN. */
  readonly isVoid: Value;
  /** η, which is four times the relative error of a float32 sum along it. */
  readonly eta: Value;
}

/** A query's length, and the slack that its bar needs. A slack beyond `FAR` lets every point pass. */
function queryTerms({ geometry }: Frame, { length, eta }: Measured): Value[] {
  const reach = length.mul(length).add(geometry === "cosine" ? 1 : 0);
  const slack = eta.mul(geometry === "dot" ? 0 : reach).add(4 * SHORTEST ** 2);
  return [length, length.gt(0).select(slack, 4 * FAR)];
}

/** A point's scale and margin, and its biases for the lower bound and for the upper. */
function pointTerms({ geometry, operand }: Frame, row: Measured): Value[] {
  const { length, lengthFromOrigin, isVoid, eta } = row;
  const isDot = geometry === "dot";
  const epsilon = eta.mul(1.25).add(operand === "float16" ? 2 ** -10 : 0);
  const margin = length.mul(epsilon).add(isDot ? lengthFromOrigin.mul(eta).mul(0.5) : 0);
  const half = length.mul(length).mul(isDot ? 0 : 0.5);
  const low = length.gt(0).select(half.sub(half.mul(eta)), isVoid.select(FAR, -FAR));
  const high = length.gt(0).select(half.add(half.mul(eta)), FAR);
  return [length.mul(STORED_LENGTH ** -2), margin, low, high];
}

type Role = "queries" | "points";

interface Spec {
  readonly frame: Frame;
  readonly role: Role;
  /** The threads that share a row. */
  readonly lanes: number;
  readonly isVector: boolean;
}

const estimateTemplate: Template<Estimates & { given: GpuArray; centre: GpuArray }, Spec> = {
  name: "estimateRows",
  fills: true,
  body(k, { given, centre, rows, terms }, { frame, role, lanes, isVector }) {
    const { geometry, working } = frame;
    const [count, depth] = [given.length(0), given.length(1)];
    const [row, lane] = [k.globalThread.quot(lanes), k.globalThread.rem(lanes)];
    const runOf = (x: Tensor, base: Value, at: Value): Value[] =>
      isVector
        ? x.loadRun(base.add(at), WIDTH, -1, "vector").map((own) => own.astype(working))
        : range(WIDTH).map((i) => {
            const own = x.load(base.add(at.add(i).min(depth.sub(1)).mul(x.stride(-1))));
            return at.add(i).lt(depth).select(own.astype(working), 0);
          });
    const start = given.locate([row.min(count.sub(1))]);
    const eachRun = (visit: (run: Value[], at: Value) => void): void =>
      k.loop(
        { start: lane.mul(WIDTH), stop: rows.length(0).mul(rows.length(2)), step: lanes * WIDTH },
        (at) => visit(runOf(given, start, at), at),
      );
    /** Every lane gets the sum of the squares of each of some rows. */
    const squaresOf = (count: number, runsOf: (run: Value[], at: Value) => Value[][]): Value[] => {
      const sums = range(count).map(() => k.variable<DType>(constant(0, working), "squares"));
      eachRun((...place) =>
        runsOf(...place).forEach((run, i) =>
          sums[i].set(contracting(() => run.reduce((sum, x) => x.mul(x).add(sum), sums[i].get()))),
        ),
      );
      const own = sums.map((sum) => sum.get());
      return groupScan(k, own, add, Array<number>(count).fill(0), lanes).total;
    };

    const factor = geometry === "cosine" && unitFactor(squaresOf(1, (run) => [run])[0]);
    // Moving all the points changes a query's products by one amount, but moving the query does not.
    const isCentred = geometry !== "dot" || role === "points";
    const placed = (run: Value[], at: Value): Value[] => {
      const scaled = factor ? run.map((x) => x.mul(factor)) : run;
      if (!isCentred) return scaled;
      return runOf(centre, centre.locate([]), at).map((middle, i) => opaque(scaled[i].sub(middle)));
    };
    const sums =
      geometry === "dot"
        ? squaresOf(2, (run, at) => [placed(run, at), run])
        : squaresOf(1, (run, at) => [placed(run, at)]);
    const isSound = [...sums.map(isInRange), ...(factor ? [factor.gt(0)] : [])].reduce((a, b) =>
      a.and(b),
    );
    const [length, lengthFromOrigin = length] = sums.map((sum) =>
      isSound.select(sqrt(sum).max(SHORTEST), 0),
    );

    k.when(row.lt(count), () => {
      const gain = constant(STORED_LENGTH, working).div(isSound.select(length, 1));
      eachRun((run, at) => {
        const stored = placed(run, at).map((x) => isSound.select(x.mul(gain), 0).astype("float32"));
        const [piece, within] = unravel(at, [rows.length(0), rows.length(2)]);
        rows.storeRun(rows.locate([piece, row]).add(within), stored);
      });
      k.when(lane.eq(0), () => {
        const eta = depth
          .add(16)
          .astype("float32")
          .mul(2 ** -22);
        const measured = { length, lengthFromOrigin, isVoid: isNan(sums[0]), eta };
        const termsOf = role === "queries" ? queryTerms : pointTerms;
        terms.storeRun(terms.locate([row]), termsOf(frame, measured));
      });
    });
  },
};

export function estimatesOf(
  planner: Planner,
  frame: Frame,
  role: Role,
  given: GpuArray,
  centre: GpuArray,
): Estimates {
  const { groupSize } = planner.profile;
  const [count, depth] = given.shape;
  const padded = paddedDepth(frame.operand, depth);
  const length = frame.operand === "float16" ? PIECE : padded;
  const rows = planner.allocate([padded / length, count, length], frame.operand);
  const terms = planner.allocate([count, role === "queries" ? 2 : 4], "float32");
  const lanes = Math.min(groupSize, depth > 128 ? WAVE : 8);
  const isVector = depth === padded && accessAlong(given, 1, WIDTH) === "vector";
  planner.launch(estimateTemplate, {
    args: { given, centre, rows, terms },
    spec: { frame, role, lanes, isVector },
    groups: ceilDiv(count * lanes, groupSize),
  });
  return { rows, terms };
}
