// The bin of each sample. Only comparisons with the edges decide it, so the counts agree with the
// edges however those were rounded.
import type { GpuArray } from "../../api/array.js";
import type { Traced } from "../../api/launch.js";
import { computeIf } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import type { Value } from "../../ir/value.js";
import { bisect } from "../../kernels/bisect.js";
import { widened } from "../../kernels/reduction.js";
import { sizeOf } from "../../layout/shape.js";
import { keysFrom, type Keys, type Place } from "../indexing/keys.js";
import { candidatesAmong } from "./even-bins.js";

interface Axis {
  readonly edges: GpuArray;
  readonly isEven: boolean;
}

interface Search {
  readonly count: Value;
  covers(x: Value): Value;
  /** Only for a value that it covers. */
  binOf(x: Value): Value;
}

function searchAlong({ edges, isEven }: Traced<Axis>): Search {
  const count = edges.length(0).sub(1);
  const [firstBin, lastBin] = [constant(0, count.dtype), count.sub(1)];
  const edge = (i: Value): Value => widened(edges.at(i));
  const [low, high] = [edge(firstBin), edge(count)];
  const candidates = isEven ? candidatesAmong(low, high, count) : () => [firstBin, lastBin];
  return {
    count,
    covers: (x) => x.ge(low).and(x.le(high)),
    binOf(x) {
      const [first, last] = candidates(x);
      return computeIf(first.ne(last), last, () =>
        bisect(first.max(0), last.min(lastBin), (i) => x.ge(edge(i.add(1)))),
      );
    },
  };
}

const byBin: Place<{ axes: readonly Axis[]; size: number }> = ({ axes, size }) => {
  const searches = axes.map(searchAlong);
  return (sample) => {
    const xs = sample.map(widened);
    const isInside = xs.map((x, axis) => searches[axis].covers(x)).reduce((a, b) => a.and(b));
    return computeIf(isInside, size, () =>
      xs
        .map((x, axis) => searches[axis].binOf(x))
        .reduce((key, bin, axis) => key.mul(searches[axis].count).add(bin)),
    );
  };
};

/** For samples with an array for each coordinate, their bins in row-major order. */
export function keysOfBins(inputs: readonly GpuArray[], axes: readonly Axis[]): Keys {
  const size = sizeOf(axes.map(({ edges }) => edges.size - 1));
  return keysFrom({ place: byBin, inputs, shape: inputs[0].shape, extras: { axes, size } });
}
