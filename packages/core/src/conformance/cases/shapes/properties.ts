// Each function against a definition by coordinates, on random shapes, views and dtypes.
import * as gpu from "../../../index.js";
import { exactly } from "../../bounds.js";
import type { Case } from "../../case.js";
import { coordinatesOf, HostArray, range } from "../../host-array.js";
import { times, type Element } from "../../numbers.js";
import { VIEWS } from "../../placement.js";
import type { Trial } from "../../trial.js";

/** A result, its expected shape, and its expected element at any coordinates. */
type Outcome = [result: gpu.GpuArray, shape: gpu.Shape, element: (at: number[]) => Element];

interface Property {
  readonly leastRank: number;
  readonly draw: (t: Trial, x: gpu.GpuArray, host: HostArray) => Outcome;
}

const anyAxis = (t: Trial, rank: number): number => t.random.integer(0, rank);

/** The same axis, counted from either end. */
const spelt = (t: Trial, axis: number, rank: number): number => t.random.pick([axis, axis - rank]);

const anyView = (t: Trial, host: HostArray): gpu.GpuArray => t.array(host, t.random.pick(VIEWS));

const cyclic = <T>(items: readonly T[], i: number): T =>
  items[((i % items.length) + items.length) % items.length];

/** For each mode, the index that position `i` of an endless axis shows. */
const EXTENSIONS: Record<gpu.PadMode, (indices: number[], i: number) => number | undefined> = {
  constant: (indices, i) => indices[i],
  edge: (indices, i) => indices[i] ?? (i < 0 ? 0 : indices.length - 1),
  reflect: (indices, i) => cyclic([...indices, ...indices.slice(1, -1).reverse()], i),
  symmetric: (indices, i) => cyclic([...indices, ...indices.toReversed()], i),
  wrap: cyclic,
};

const PROPERTIES: Record<string, Property> = {
  concatenate: {
    leastRank: 1,
    draw(t, x, host) {
      const axis = anyAxis(t, x.ndim);
      const others = range(t.random.integer(0, 3)).map(() =>
        t.random.array(x.dtype, x.shape.with(axis, t.random.integer(0, 5))),
      );
      const slices = [host, ...others].flatMap((own) =>
        range(own.shape[axis]).map((i) => ({ own, i })),
      );
      const shape = x.shape.with(axis, slices.length);
      const out = t.output(x.dtype, shape, t.random.pick(VIEWS));
      const arrays = [x, ...others.map((other) => anyView(t, other))];
      gpu.concatenate(arrays, { axis: spelt(t, axis, x.ndim), out });
      return [out, shape, (at) => slices[at[axis]].own.at(...at.with(axis, slices[at[axis]].i))];
    },
  },
  stack: {
    leastRank: 0,
    draw(t, x, host) {
      const axis = anyAxis(t, x.ndim + 1);
      const layers = [host, t.random.array(x.dtype, x.shape)];
      return [
        gpu.stack([x, anyView(t, layers[1])], { axis: spelt(t, axis, x.ndim + 1) }),
        x.shape.toSpliced(axis, 0, 2),
        (at) => layers[at[axis]].at(...at.toSpliced(axis, 1)),
      ];
    },
  },
  "split, flip and moveaxis": {
    leastRank: 1,
    draw(t, x, host) {
      const [axis, to] = [anyAxis(t, x.ndim), anyAxis(t, x.ndim)];
      const cut = t.random.integer(0, x.shape[axis] + 1);
      const [, tail] = gpu.split(x, [cut], { axis });
      return [
        gpu.moveaxis(gpu.flip(tail, { axis }), spelt(t, axis, x.ndim), spelt(t, to, x.ndim)),
        x.shape.toSpliced(axis, 1).toSpliced(to, 0, x.shape[axis] - cut),
        (at) => host.at(...at.toSpliced(to, 1).toSpliced(axis, 0, x.shape[axis] - 1 - at[to])),
      ];
    },
  },
  "roll along axes": {
    leastRank: 1,
    draw(t, x, host) {
      const axis = range(2).map(() => anyAxis(t, x.ndim));
      const shifts = axis.map(() => t.random.integer(-20, 20));
      const source = (i: number, own: number): number =>
        cyclic(
          range(x.shape[own]),
          shifts.reduce((j, shift, n) => (axis[n] === own ? j - shift : j), i),
        );
      return [gpu.roll(x, shifts, { axis }), x.shape, (at) => host.at(...at.map(source))];
    },
  },
  "roll in row-major order": {
    leastRank: 0,
    draw(t, x, host) {
      const shift = t.random.integer(-99, 99);
      const rolled = host.values.map((_, i) => cyclic(host.values, i - shift));
      return [
        gpu.roll(x, shift),
        x.shape,
        (at) => new HostArray(x.dtype, x.shape, rolled).at(...at),
      ];
    },
  },
  tile: {
    leastRank: 0,
    draw(t, x, host) {
      const reps = range(t.random.integer(0, 4)).map(() => t.random.pick([0, 1, 1, 2, 2, 3, 3]));
      const axes = range(Math.max(reps.length, x.ndim))
        .map((i) => -1 - i)
        .reverse();
      return [
        gpu.tile(x, reps),
        axes.map((axis) => (reps.at(axis) ?? 1) * (x.shape.at(axis) ?? 1)),
        (at) => host.at(...at.map((i, own) => i % (x.shape.at(axes[own]) ?? 1))),
      ];
    },
  },
  repeat: {
    leastRank: 0,
    draw(t, x, host) {
      const axis = t.random.pick([undefined, ...range(x.ndim)]);
      const line = range(axis === undefined ? x.size : x.shape[axis]);
      const repeats = t.random.pick([
        t.random.integer(0, 4),
        line.map(() => t.random.integer(0, 4)),
      ]);
      const sources = line.flatMap((i) =>
        range(typeof repeats === "number" ? repeats : repeats[i]).map(() => i),
      );
      const result = gpu.repeat(x, repeats, { axis });
      if (axis === undefined) return [result, [sources.length], ([i]) => host.values[sources[i]]];
      return [
        result,
        x.shape.with(axis, sources.length),
        (at) => host.at(...at.with(axis, sources[at[axis]])),
      ];
    },
  },
  pad: {
    leastRank: 0,
    draw(t, x, host) {
      const mode =
        x.size > 0 ? t.random.pick(Object.keys(EXTENSIONS) as gpu.PadMode[]) : "constant";
      const widths = x.shape.map(() => range(2).map(() => t.random.pick([0, 1, 2, 7])));
      const fill = t.random.element(x.dtype);
      return [
        gpu.pad(
          x,
          x.ndim > 0 ? widths : 1,
          mode === "constant" ? { constantValues: fill } : { mode },
        ),
        widths.map(([before, after], axis) => before + x.shape[axis] + after),
        (at) => {
          const source = at.map((i, axis) =>
            EXTENSIONS[mode](range(x.shape[axis]), i - widths[axis][0]),
          );
          return source.every((i) => i !== undefined) ? host.at(...source) : fill;
        },
      ];
    },
  },
  diagonal: {
    leastRank: 2,
    draw(t, x, host) {
      const axis1 = anyAxis(t, x.ndim);
      const axis2 = t.random.pick(range(x.ndim).filter((axis) => axis !== axis1));
      const others = range(x.ndim).filter((axis) => axis !== axis1 && axis !== axis2);
      const offset = t.random.integer(-3, 4);
      const rows = range(x.shape[axis1]).filter(
        (i) => i + offset >= 0 && i + offset < x.shape[axis2],
      );
      return [
        gpu.diagonal(x, { offset, axis1, axis2 }),
        [...others.map((axis) => x.shape[axis]), rows.length],
        (at) => {
          const row = rows[at[others.length]];
          const source = range(x.ndim).map((axis) => at[others.indexOf(axis)]);
          return host.at(...source.with(axis1, row).with(axis2, row + offset));
        },
      ];
    },
  },
  "triu and tril": {
    leastRank: 2,
    draw(t, x, host) {
      const k = t.random.pick([-(2 ** 40), -2, -1, 0, 0, 1, 3, 2 ** 40]);
      const isUpper = t.random.pick([true, false]);
      const isKept = ([i, j]: number[]): boolean => (isUpper ? j - i >= k : j - i <= k);
      return [
        (isUpper ? gpu.triu : gpu.tril)(x, { k }),
        x.shape,
        (at) => (isKept(at.slice(-2)) ? host.at(...at) : 0),
      ];
    },
  },
  outer: {
    leastRank: 0,
    draw(t, x, host) {
      // Products with 0 and 1 are exact in every dtype, and still show which pair was taken.
      const mask = t.random.array("bool", [t.random.integer(0, 6)]);
      return [
        gpu.outer(x, anyView(t, mask)),
        [x.size, mask.shape[0]],
        ([i, j]) =>
          times(
            exactly(host.at(...coordinatesOf(i, x.shape)), x.dtype),
            exactly(mask.at(j), x.dtype),
          ),
      ];
    },
  },
};

async function checkOnce(t: Trial, { leastRank, draw }: Property): Promise<void> {
  const dtype = t.random.pick(t.device.info.dtypes);
  const lengths = range(t.random.integer(leastRank, 4)).map(() =>
    t.random.pick([0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 8, 8]),
  );
  // Some axes are broadcast from length 1.
  const stored = t.random.array(
    dtype,
    lengths.map((n) => t.random.pick([n, n, n, n, 1])),
  );
  const x = anyView(t, stored).broadcastTo(lengths);
  const host = HostArray.from(dtype, lengths, (...at) => stored.at(...at));
  const [result, shape, element] = draw(t, x, host);
  const label = `${dtype} ${JSON.stringify([x.shape, x.strides])}`;
  await t.expect(
    result,
    HostArray.from(dtype, shape, (...at) => element(at)),
    { label },
  );
}

const ROUNDS = { stress: 14, wide: 5 };

export const propertyCases: Case[] = Object.entries(PROPERTIES).flatMap(([name, property]) =>
  (["stress", "wide"] as const).map((profile): Case => ({
    name: `shapes: ${name} on random shapes, views and dtypes (${profile} profile)`,
    tier: "full",
    profile,
    async run(t) {
      for (let round = 0; round < ROUNDS[profile]; round++) await checkOnce(t, property);
    },
  })),
);
