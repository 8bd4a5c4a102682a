// What every rank of a group checks, whether its link is NCCL or a fake. Each rank knows the data of
// all, so it works out the answers on the host.
import assert from "node:assert/strict";

const range = (length) => Array.from({ length }, (_, i) => i);
const same = async (array, expected) => assert.deepEqual(await array.toArray(), expected);

const COMBINE = {
  sum: (a, b) => a + b,
  prod: (a, b) => a * b,
  min: (a, b) => (typeof a === "bigint" ? (a < b ? a : b) : Math.min(a, b)),
  max: (a, b) => (typeof a === "bigint" ? (a > b ? a : b) : Math.max(a, b)),
};

const combined = (rows, combine) => rows[0].map((_, i) => rows.map((r) => r[i]).reduce(combine));

export const CHECKS = {
  async "each collective moves the right elements"(group) {
    const { device, rank, size } = group;
    const rows = range(size).map((r) => range(size).map((i) => [10 * r + i, r - i]));
    const totals = range(size).map((i) =>
      combined(
        rows.map((row) => row[i]),
        COMBINE.sum,
      ),
    );
    const x = device.array(rows[rank], { dtype: "int32" });
    await same(group.allReduce(x), totals);
    await same(group.allGather(x), rows);
    await same(group.reduceScatter(x), totals[rank]);
    for (const root of range(size)) {
      await same(group.broadcast(x, { root }), rows[root]);
      const total = group.reduce(x, { root });
      assert.deepEqual(await total?.toArray(), rank === root ? totals : undefined);
    }
    await same(x, rows[rank]);
  },

  async "integers wrap around, and keep their order"(group) {
    const { device, rank, size } = group;
    for (const dtype of [8, 16, 32, 64].flatMap((bits) => [`int${bits}`, `uint${bits}`])) {
      const bits = Number(/\d+/.exec(dtype));
      const wrap = (n) => (dtype[0] === "u" ? BigInt.asUintN : BigInt.asIntN)(bits, n);
      const element = (n) => (bits === 64 ? wrap(n) : Number(wrap(n)));
      const half = 1n << BigInt(bits - 1);
      const rows = range(size).map((r) => [-1n, 3n, half - 1n].map((n) => wrap(n + BigInt(r))));
      const x = device.array(rows[rank].map(element), { dtype });
      for (const op in COMBINE) {
        await same(group.allReduce(x, { op }), combined(rows, COMBINE[op]).map(element));
      }
    }
  },

  async "NaN from any rank wins a minimum or a maximum"(group) {
    const { device, rank, size } = group;
    const rows = range(size).map((r) => [
      ...range(size).map((i) => (i === r ? NaN : 1)),
      ...[r - 0.5, -1 - r, r ? Infinity : 2, r ? -3 : -Infinity, r ? -0 : 0],
    ]);
    for (const dtype of ["float16", "float32", "float64"]) {
      const x = device.array(rows[rank], { dtype });
      for (const op in COMBINE) {
        await same(group.allReduce(x, { op }), combined(rows, COMBINE[op]));
      }
    }
  },

  async "bool reduces as logic, and complex numbers add"(group) {
    const { device, rank, size } = group;
    const flags = device.array([true, false, rank === 0], { dtype: "bool" });
    await same(group.allReduce(flags, { op: "max" }), [true, false, true]);
    await same(group.allReduce(flags, { op: "min" }), [true, false, false]);
    await same(group.allReduce(flags, { op: "prod" }), [true, false, false]);
    for (const dtype of ["complex64", "complex128"]) {
      const z = device.array([{ re: 1, im: rank }], { dtype });
      await same(group.allReduce(z), [{ re: size, im: (size * (size - 1)) / 2 }]);
      await same(group.broadcast(z, { root: 1 }), [{ re: 1, im: 1 }]);
    }
  },

  async "ranks may use different views, and out may be any view"(group) {
    const { device, rank, size } = group;
    const counting = () => device.array([0, 1, 2, 3, 4, 5]);
    const times = (values) => values.map((value) => value * size);
    const view = rank ? device.array([3, 9, 2, 9, 1]).slice("::-2") : counting().slice("1:4");
    await same(group.allReduce(view), times([1, 2, 3]));
    await same(group.allReduce(device.array(1).broadcastTo([2])), [size, size]);

    const [inPlace, shifted, stepped] = [counting(), counting(), counting()];
    assert.equal(group.allReduce(inPlace, { out: inPlace }), inPlace);
    await same(inPlace, times(range(6)));
    group.allReduce(shifted.slice(":4"), { out: shifted.slice("1:5") });
    await same(shifted, [0, ...times(range(4)), 5]);
    group.broadcast(view, { out: stepped.slice("::2") });
    await same(stepped, [1, 1, 2, 3, 3, 5]);
    const wider = device.empty([3], { dtype: "float64" });
    await same(group.allReduce(view, { out: wider }), times([1, 2, 3]));

    const gathered = device.full([size], rank);
    await same(group.allGather(gathered.slice(0), { out: gathered }), range(size));
    const untouched = device.array(-1);
    group.reduce(device.array(1), { out: untouched });
    await same(untouched, rank === 0 ? size : -1);
    await same(group.allGather(device.zeros([0])), Array(size).fill([]));
  },

  async "collectives keep their place among other work, and leak nothing"(group) {
    const { device, size } = group;
    const before = device.memory().live;
    const total = device.scope(() => {
      let x = device.ones([100_000], { dtype: "int32" });
      for (let i = 0; i < 10; i++) {
        const [previous, next] = [x, x.add(1)];
        x = group.allReduce(next.slice("::-1"));
        for (const spent of [previous, next]) spent.dispose();
      }
      return x;
    });
    const expected = range(10).reduce((value) => (value + 1) * size, 1);
    assert.deepEqual(new Set(await total.data()), new Set([expected]));
    total.dispose();
    assert.ok(device.memory().live <= before);
  },
};
