// Whole programs: random ones against differences, and what the gradients of known ones cost.
import * as g from "../../../index.js";
import { underProfiles, type Case } from "../../case.js";
import { checkGradient } from "../../differences.js";
import { range } from "../../host-array.js";
import { download } from "../../placement.js";
import { Random } from "../../random.js";
import type { Floats } from "./samples.js";

const SHAPES = [[5], [4, 3], [3, 3], [2, 3, 2], [4, 1], [3, 9]];
const MOST_ELEMENTS = 200;

/** One step, which may overwrite any array but the arguments. Elements stay near 1, and away from kinks. */
function randomStep(random: Random, arrays: Floats[], writable: Floats[]): string {
  const x = random.pick(random.pick([arrays, arrays.slice(-2)]));
  const fits = (y: Floats, to: Floats): boolean =>
    y.ndim <= to.ndim &&
    y.shape.every((length, axis) => length === 1 || length === to.shape.at(axis - y.ndim));
  const partnerOf = (to: Floats): Floats => random.pick([to, ...arrays.filter((y) => fits(y, to))]);
  const axis = x.ndim > 0 ? random.integer(0, x.ndim) : undefined;
  const along = { axis, keepdims: random.pick([true, false]) };
  const line = x.reshape([-1, x.shape.at(-1) ?? 1]);
  const cut = (y: Floats): Floats =>
    y.slice(
      ...y.shape.map((n) => (n > 2 ? random.pick([":", "1:", ":-1", "::-1", "::2", 1]) : ":")),
    );
  const write = (fill: (target: Floats) => unknown) => (): Floats => {
    const target = random.pick(writable);
    fill(random.pick([target, cut(target)]));
    return target;
  };
  const steps: Record<string, () => Floats> = {
    add: () => x.add(partnerOf(x)).mul(0.7),
    multiply: () => g.tanh(x.mul(partnerOf(x)).mul(2)),
    divide: () => x.div(g.square(partnerOf(x)).add(1)),
    sin: () => g.sin(x.mul(2)),
    softplus: () => g.softplus(x),
    mean: () => x.mean(along),
    logsumexp: () => g.logsumexp(x, along).mul(0.5),
    softmax: () => g.softmax(x, { axis }),
    centre: () => x.sub(x.mean({ axis, keepdims: true })),
    cumsum: () => g.sin(g.cumsum(x, { axis })),
    product: () => g.tanh(line.matmul(line.T)),
    pairs: () =>
      g.exp(g.square(line.slice(":", null).sub(line)).sum({ axis: -1 }).neg()).mean({ axis: 0 }),
    take: () =>
      g.take(
        x,
        range(3).map(() => random.integer(-x.size, x.size)),
      ),
    roll: () => g.roll(x, 1, { axis }),
    concatenate: () => g.concatenate([line, g.cos(line)], { axis: random.pick([0, 1]) }),
    slice: () => cut(x),
    transpose: () => x.T,
    reshape: () => x.reshape(random.pick([[-1], line.shape, [1, -1]])),
    windows: () => g.slidingWindowView(line, Math.min(2, line.shape[1]), { axis: 1 }),
    assign: write((target) => target.assign(partnerOf(target))),
    clear: write((target) => cut(target).assign(0.5)),
    update: write((out) => g.sin(out.mul(partnerOf(out)).add(out), { out })),
    mirror: write((out) => out.mul(g.flip(out), { out })),
    addAt: write((target) => g.addAt(target.slice(null), [0, 0], partnerOf(target).mul(0.3))),
  };
  const [name, step] = random.pick(Object.entries(steps));
  const y = step();
  if (y.size <= MOST_ELEMENTS) arrays.push(y);
  if (y.size <= MOST_ELEMENTS && !arrays.slice(0, -1).some((old) => g.mayShareMemory(old, y)))
    writable.push(y);
  return name;
}

const randomPrograms = (count: number, name: string): Case => ({
  name: `grad: random programs agree with differences, ${name}`,
  needs: { reference: true },
  async run(t) {
    for (let i = 0; i < count; i++) {
      const [seed, shape] = [t.random.bits(), t.random.pick(SHAPES)];
      const program = (...args: g.GpuArray[]): Floats[] => {
        const random = new Random(seed, "program");
        const first = args[0].mul(args[1]) as Floats;
        const [arrays, writable] = [[...(args as Floats[]), first], [first]];
        for (let left = random.integer(3, 14); left > 0; left--)
          randomStep(random, arrays, writable);
        return [first, random.pick(arrays), ...arrays.slice(-2)];
      };
      const check = {
        label: `program ${seed}`,
        order: i % 4 === 3 ? 2 : 1,
        mayBeFlat: true,
      } as const;
      await checkGradient(t, program, [shape, shape.slice(-1)], check);
    }
  },
});

const PAIR_SUMS: Record<string, (p: Floats, v: Floats) => g.GpuArray> = {
  broadcasting(p, v) {
    const d = p.slice(":", null).sub(p);
    return g
      .exp(d.mul(d).sum({ axis: -1 }).neg())
      .mul(v)
      .sum();
  },
  cdist: (p, v) =>
    g
      .exp(g.cdist(p, p, { metric: "sqeuclidean" }).neg())
      .mul(v)
      .sum(),
  "a kernel of the user's": (p, v) =>
    g
      .elementwise((r, w) => w.div(g.sqrt(r.add(0.01))))(
        g.square(p.slice(":", null).sub(p)).sum({ axis: -1 }),
        v,
      )
      .sum(),
};

export const programCases: Case[] = [
  ...range(3).flatMap((round) => underProfiles([], randomPrograms(8, `round ${round + 1}`))),

  ...Object.entries(PAIR_SUMS).map(([name, sum]): Case => ({
    name: `grad: a sum over all pairs stores no pairs, by ${name}`,
    tier: "full",
    needs: { reference: true },
    async run(t) {
      await checkGradient(t, sum as (...arrays: g.GpuArray[]) => g.GpuArray, [[70, 3], [70]]);
      // The pairs alone would take 71 MB.
      const device = await t.open({ memoryLimit: 2 ** 24 });
      using random = device.random({ seed: 1 });
      const [p, v] = [random.uniform([4200, 3]), random.uniform(4200)];
      const { grad } = g.valueAndGrad(sum, { argnums: [0, 1] })(p, v);
      // Moving all the points together changes nothing.
      const [drift, size] = await Promise.all(
        [grad[0], grad[0].abs()].map((own) => own.sum().item()),
      );
      t.assert(Math.abs(drift) < 1e-4 * size, `the gradient sums to ${drift}, of ${size}`);
    },
  })),

  {
    name: "grad: gradients repeat bit for bit, and training leaves memory flat",
    tier: "full",
    async run(t) {
      const device = await t.open();
      using random = device.random({ seed: 1 });
      const [x, labels] = [random.normal([16, 4]), random.integers([16, 1], { high: 3 })];
      const loss = ({ w, table }: Record<string, Floats>): Floats => {
        const logits = g.tanh(x.matmul(w)).add(g.take(table, labels.slice(":", 0), { axis: 0 }));
        return g
          .logsumexp(logits, { axis: 1, keepdims: true })
          .sub(g.takeAlongAxis(logits, labels))
          .mean();
      };
      const params = { w: random.normal([4, 3]), table: device.zeros([3, 3]) };
      const [once, again] = range(2).map(() => g.grad(loss)(params));
      for (const key of ["w", "table"])
        await t.expect(again[key], await download(once[key]), { label: key });

      const step = g.jit((own: Record<string, Floats>) => {
        const { value, grad } = g.valueAndGrad(loss)(own);
        for (const key in own) own[key].sub(grad[key].mul(0.1), { out: own[key] });
        return value;
      });
      const train = async (steps: number): Promise<[loss: number, g.MemoryUsage]> => {
        for (let i = 1; i < steps; i++) step(params).dispose();
        using last = step(params);
        return [await last.item(), device.memory()];
      };
      const [[first, before], [last, after]] = [await train(10), await train(10_000)];
      t.assert(last < 0.01 * first, `the loss went from ${first} to ${last}`);
      t.assert(
        after.live <= before.live && after.live + after.pooled <= before.live + before.pooled,
        `memory went from ${JSON.stringify(before)} to ${JSON.stringify(after)}`,
      );
    },
  },
];
