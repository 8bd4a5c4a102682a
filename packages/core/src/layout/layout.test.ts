import fc from "fast-check";
import { expect, test } from "vitest";
import { GpuArrayError } from "../errors.js";
import { mayOverlap } from "./overlap.js";
import { sizeOf } from "./shape.js";
import { sliced } from "./slicing.js";
import { collapse, contiguous, reshaped, transposed } from "./strides.js";

const SEED = { seed: 1, numRuns: 500 };

const positionsOf = ({ shape, strides, offset }) =>
  shape.reduce(
    (starts, length, axis) =>
      starts.flatMap((start) => Array.from({ length }, (_, i) => start + i * strides[axis])),
    [offset],
  );

const bound = fc.option(fc.integer({ min: -8, max: 8 }), { nil: undefined });
const range = fc.record({
  start: bound,
  stop: bound,
  step: fc.constantFrom(1, 1, 2, 3, -1, -2, 9),
});

/** Views of one 4 × 6 × 4 array. */
const view = fc
  .tuple(fc.array(range, { maxLength: 3 }), fc.shuffledSubarray([0, 1, 2], { minLength: 3 }))
  .map(([ranges, axes]) => transposed(sliced(contiguous([4, 6, 4]), ranges), axes));

test("a range selects what Python's does", () => {
  const selects = (text) => positionsOf(sliced(contiguous([5]), [text]));
  expect(
    ["1:", ":-1", "::-1", "-2::-2", "3:0:-1", "9:", "-9:2", ":-9:-1", " 1 : 4 : 2 "].map(selects),
  ).toEqual([
    [1, 2, 3, 4],
    [0, 1, 2, 3],
    [4, 3, 2, 1, 0],
    [3, 1],
    [3, 2, 1],
    [],
    [0, 1],
    [4, 3, 2, 1, 0],
    [1, 3],
  ]);
});

test("any argument to slice stays inside the array or gets one of our errors", () => {
  const text = fc.string({ unit: fc.constantFrom(..."0123456789:-+. e") });
  fc.assert(
    fc.property(fc.array(fc.oneof(text, range, fc.anything()), { maxLength: 4 }), (args) => {
      try {
        return positionsOf(sliced(contiguous([4, 6]), args)).every(
          (at) => Number.isInteger(at) && at >= 0 && at < 24,
        );
      } catch (error) {
        return error instanceof GpuArrayError;
      }
    }),
    SEED,
  );
});

test("collapsing keeps the elements and their order", () => {
  fc.assert(
    fc.property(view, (layout) => {
      const [own, dense] = collapse([layout, contiguous(layout.shape)]);
      expect(positionsOf(own)).toEqual(positionsOf(layout));
      expect(positionsOf(dense)).toEqual(positionsOf(contiguous(layout.shape)));
    }),
    SEED,
  );
  expect(collapse([contiguous([2, 1, 3, 4])])[0].shape).toEqual([24]);
});

test("reshaping gives a view exactly when strides can express it", () => {
  fc.assert(
    fc.property(view, fc.constantFrom(1, 2, 3, 4, 6), (layout, columns) => {
      const positions = positionsOf(layout);
      fc.pre(positions.length > 0 && positions.length % columns === 0);
      const shape = [sizeOf(layout.shape) / columns, columns];
      const strides = [columns, 1].map((step) => (positions[step] ?? 0) - positions[0]);
      const isPossible =
        positionsOf({ shape, strides, offset: positions[0] }).join() === positions.join();
      const result = reshaped(layout, shape);
      expect(result && positionsOf(result)).toEqual(isPossible ? positions : undefined);
    }),
    SEED,
  );
});

test("views that share an element are never said to be apart", () => {
  fc.assert(
    fc.property(
      view,
      view,
      (a, b) => mayOverlap(a, b) || !positionsOf(a).some((at) => positionsOf(b).includes(at)),
    ),
    SEED,
  );
  expect(mayOverlap(sliced(contiguous([4, 6]), [0]), sliced(contiguous([4, 6]), [1]))).toBe(false);
});
