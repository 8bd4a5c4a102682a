// What the transforms take and give, and how they compose.
import * as g from "../../../index.js";
import { CONTAINER, customVjp, grad, jit, valueAndGrad, vjp } from "../../../index.js";
import type { Case } from "../../case.js";
import { download } from "../../placement.js";
import type { Floats } from "./samples.js";

const squares = (x: Floats): Floats => x.mul(x).sum();

class Picker implements g.Container {
  constructor(
    readonly values: Floats,
    readonly picks: g.GpuArray<"int32">,
    readonly gain: number,
  ) {}

  [CONTAINER](): g.Contents<Picker, ConstructorParameters<typeof Picker>> {
    return {
      parts: [this.values, this.picks, this.gain],
      rebuild: (parts) => new Picker(...parts),
    };
  }
}

const cube = g.kernel({
  name: "cube",
  params: { x: { dtype: "float32" }, out: { dtype: "float32", access: "readwrite" } },
  body(k, { x, out }) {
    const i = k.globalThread;
    k.when(i.lt(x.size), () => out.set(i, x.get(i).mul(x.get(i)).mul(x.get(i))));
  },
});

/** By a kernel, which has no rule. */
export function cubed(x: Floats, out = g.emptyLike(x)): Floats {
  const compiled = x.device.compile(cube);
  compiled.launch({ x, out }, compiled.schedule(x.size));
  return out;
}

export const callCases: Case[] = [
  {
    name: "grad: gradients have the structure of the arguments",
    async run(t) {
      const [w, b, x] = [[1, 2], [3], [4, 5]].map((values) => t.device.array(values));
      const picker = new Picker(x, t.device.array([1, 1], { dtype: "int32" }), 3);
      const loss = (
        params: { w: Floats; rest: Floats[] },
        scale: number,
        { values, picks, gain }: Picker,
      ): [Floats, { w: Floats }] => [
        params.w
          .mul(g.take(values, picks))
          .mul(gain * scale)
          .sum(),
        { w: params.w },
      ];
      const all = valueAndGrad(loss, { argnums: [2, 0], hasAux: true })(
        { w, rest: [b] },
        2,
        picker,
      );
      const [ofPicker, ofParams] = all.grad;
      await t.holds(all.value, 90);
      await t.holds(ofParams.w, [30, 30]);
      await t.holds(ofParams.rest[0], [0], "one that is not used");
      await t.holds(ofPicker.values, [0, 18]);
      await t.holds(ofPicker.picks, [1, 1], "a container's integers");
      await t.holds(all.aux.w, [1, 2]);
      all.dispose();
      await t.rejects(g.DisposedError, /disposed/, ofPicker.values.data());
      await t.holds(w.add(picker.picks), [2, 3], "the arguments");
    },
  },
  {
    name: "grad: one array, reached in two ways, is two variables",
    tier: "full",
    async run(t) {
      const x = t.device.array([1, 2]);
      const mixed = (a: Floats, b: Floats): Floats =>
        g.square(b).add(g.square(a).mul(3)).add(a.mul(x)).sum();
      const [ofA, ofB] = grad(mixed, { argnums: [0, 1] })(x, x);
      await t.holds(ofA, [7, 14]);
      await t.holds(ofB, [2, 4]);
      await t.holds(
        jit((a: Floats) => g.square(a).add(grad((b: Floats) => g.square(b).sum())(a)))(x),
        [3, 8],
        "after the same call outside",
      );
      await t.holds(
        grad((a: Floats) => a.mul(grad((b: Floats) => a.mul(b).sum())(a)).sum())(x),
        [2, 4],
        "nested",
      );
      await t.holds(
        grad((a: Floats) => a.mul(t.device.arange(4).reshape([2, 2])).sum())(x.broadcastTo([2, 2])),
        [
          [0, 1],
          [2, 3],
        ],
        "a broadcast view",
      );
      const twins = grad((a: Floats, b: Floats) => g.exp(a.add(b).mul(0)).mul(a.add(b)).sum(), {
        argnums: [0, 1],
      })(x, x);
      twins[0].assign(7);
      await t.holds(twins[1], [1, 1], "equal gradients share no memory");
    },
  },
  {
    name: "grad: it composes with jit, record, scope and itself",
    tier: "full",
    async run(t) {
      const x = t.device.array([1, 2]);
      const quartic = (a: Floats): Floats =>
        t.device.scope(() => {
          using square = a.mul(a);
          return squares(square);
        });
      const slope = (fn: typeof quartic) => (a: Floats) => grad(fn)(a).sum();
      await t.holds(grad(jit(quartic))(x), [4, 32]);
      await t.holds(jit(grad(quartic))(x), [4, 32]);
      await t.holds(grad(slope(slope(quartic)))(x), [24, 48], "the third derivative");

      const descend = grad(squares);
      await descend.prepare(x);
      using recording = t.device.record(() => void x.sub(descend(x).mul(0.25), { out: x }));
      const before = Number((await x.data())[1]);
      recording.replay();
      await t.holds(x, [before / 4, before / 2]);
    },
  },
  {
    name: "grad: vjp takes a cotangent for each result",
    tier: "full",
    async run(t) {
      const [x, y, weights] = [
        [1, 2],
        [3, 4],
        [10, 100],
      ].map((values) => t.device.array(values));
      const parts = (a: Floats, b: Floats): Record<string, g.GpuArray> => ({
        product: a.mul(b),
        same: a,
        best: g.argmax(b),
        unused: g.exp(b),
      });
      using pulled = vjp(parts, [x, y], { product: weights, same: weights, unused: null });
      await t.holds(pulled.value.product, [3, 8]);
      await t.holds(pulled.grad[0], [40, 500]);
      await t.holds(pulled.grad[1], [10, 200]);
      vjp((a: Floats) => a, [x], weights).grad[0].assign(0);
      await t.holds(weights, [10, 100], "the cotangent");
    },
  },
  {
    name: "grad: customVjp gives a kernel its rule",
    async run(t) {
      const x = t.device.array([1, 2]);
      const ruled = customVjp(
        (a: Floats) => cubed(a),
        (cotangent, _, a) => [cotangent.mul(a).mul(a).mul(3)],
      );
      await t.holds(ruled(x), [1, 8]);
      const slope = grad((a: Floats) => squares(ruled(a)));
      await t.holds(slope(x), [6, 192]);
      await t.holds(grad((a: Floats) => slope(a).sum())(x), [30, 480], "twice");
    },
  },
  {
    name: "grad: a custom rule applies to its own results alone",
    tier: "full",
    async run(t) {
      const x = t.device.array([1, 2]);
      const reversed = customVjp(
        (a: Floats) => a,
        (cotangent) => [cotangent.neg()],
      );
      await t.holds(
        grad((a: Floats) => reversed(a).mul(3).add(a).sum())(x),
        [-2, -2],
        "an identity",
      );
      const frozen = customVjp(
        (a: Floats) => g.square(a),
        () => [null],
      );
      await t.holds(
        grad((a: Floats) => g.square(a).add(frozen(a)).add(g.square(a)).sum())(x),
        [4, 8],
        "beside the same call",
      );
      const filling = customVjp(cubed, (cotangent, _, a) => [cotangent.mul(a).mul(a).mul(3), null]);
      const refill = (a: Floats): Floats => {
        const buffer = g.concatenate([a, a]);
        const before = squares(buffer);
        filling(a, buffer.slice("2:"));
        return before.add(buffer.sum());
      };
      await t.holds(grad(refill)(x), [8, 21], "into an argument");
    },
  },
  {
    name: "grad: draws, captured buffers and late errors",
    tier: "full",
    async run(t) {
      const [x, scratch] = [t.device.ones(4), t.device.zeros(6)];
      using random = t.device.random({ seed: 5 });
      const noisy = valueAndGrad(
        (a: Floats): [Floats, Floats] => {
          const noise = random.normal(4);
          return [a.mul(noise).sum(), noise];
        },
        { hasAux: true },
      )(x);
      await t.expect(noisy.grad, await download(noisy.aux), { label: "the same draw" });

      const staged = grad((a: Floats) => {
        scratch.slice("1:5").assign(a.mul(3));
        const total = squares(scratch);
        scratch.assign(1);
        return total;
      });
      await t.holds(staged(x), [18, 18, 18, 18]);
      await t.holds(scratch, [1, 1, 1, 1, 1, 1]);

      const stray = t.device.array([4], { dtype: "int32" });
      for (const gather of [g.take, g.takeAlongAxis]) {
        await t.rejects(g.IndexError, /4/, grad((a: Floats) => gather(a, stray).sum())(x).data());
        await t.rejects(g.IndexError, /4/, t.device.synchronize());
      }
    },
  },
];
