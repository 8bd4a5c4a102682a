// What does not depend on the backend. The rest is in the package's conformance cases.
import { ArgumentError, DisposedError, DTypeError, ShapeError } from "@gpuarray/core";
import { openDevice } from "@gpuarray/cpu";
import { cg, csr, fromCoo, fromDense, gmres } from "@gpuarray/sparse";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";

const [device, other] = [await openDevice(), await openDevice()];
afterAll(() => [device, other].forEach((own) => own.dispose()));

const whole = (values, on = device) => on.array(values, { dtype: "int32" });
const arrays = {
  data: device.array([2, 4]),
  indices: whole([0, 1]),
  indptr: whole([0, 1, 2]),
  shape: [2, 2],
};
const a = csr(arrays);
const { data: b, indices, indptr, shape } = arrays;
const [three, square, doubles, complex] = [
  device.ones(3),
  device.eye(2),
  b.astype("float64"),
  b.astype("complex64"),
];
const elsewhere = whole([0, 1], other);

test.each([
  [() => csr(), ArgumentError, /^csr: data must be a GpuArray/],
  [() => csr({ ...arrays, values: b }), ArgumentError, /no option "values"/],
  [() => csr({ ...arrays, data: square }), ShapeError, /data must be a vector/],
  [() => csr({ ...arrays, indices: b }), DTypeError, /indices must be integers, not float32/],
  [
    () => csr({ ...arrays, indices: indptr }),
    ShapeError,
    /indices must have shape \[2], like data/,
  ],
  [() => csr({ ...arrays, indices: elsewhere }), ArgumentError, /indices is on another device/],
  [() => csr({ ...arrays, shape: [3, 2] }), ShapeError, /indptr must have shape \[4]/],
  [() => csr({ ...arrays, shape: [2, 1.5] }), ShapeError, /shape must be \[rows, columns]/],
  [() => csr({ ...arrays, shape: [2, 0] }), ShapeError, /no room for 2 entries/],
  [() => csr({ ...arrays, shape: [2, 2 ** 31] }), ShapeError, /too large/],
  [() => fromCoo(indices, indices, b), ShapeError, /^fromCoo: shape must be/],
  [() => fromCoo(indices, indptr, b, { shape }), ShapeError, /columns must have shape \[2]/],
  [() => fromDense(b), ShapeError, /^fromDense: x must be a matrix/],
  [() => a.matmul(a), ArgumentError, /^matmul: x must be dense.*toDense/],
  [() => a.matmul(three), ShapeError, /with 2 rows, not an array of shape \[3]/],
  [() => a.matmul(b.slice(0)), ShapeError, /not an array of shape \[]/],
  [() => a.matmul(square.slice("...", null)), ShapeError, /a vector or matrix/],
  [() => a.matmul(elsewhere), ArgumentError, /x is on another device/],
  [() => a.matmul(b, { out: three }), ShapeError, /out must have shape \[2]/],
  [() => a.matmul(b, { out: indices }), DTypeError, /out is int32/],
  [() => a.matmul(b, { out: b.broadcastTo(2) }), ArgumentError, /^matmul.*read-only/],
  [() => a.sum({ axis: 2 }), ArgumentError, /^sum: axis must be/],
  [() => a.withData(three), ShapeError, /^withData: values must have shape \[2]/],
  [() => cg([[1]], b), ArgumentError, /^cg: a must be a CsrMatrix, a GpuArray or a function/],
  [() => cg(a, square), ShapeError, /b must be a vector/],
  [() => cg(a, three), ShapeError, /a must have shape \[3, 3]/],
  [() => cg(a, elsewhere), ArgumentError, /different devices/],
  [() => cg(a, b, { x0: three }), ShapeError, /x0 must have shape \[2]/],
  [() => cg(a, b, { x0: complex }), DTypeError, /x0 is complex64/],
  [() => cg(a, b, { rtol: NaN }), ArgumentError, /rtol must be/],
  [() => cg(a, b, { maxiter: -1 }), ArgumentError, /maxiter must be/],
  [() => cg(a, b, { restart: 5 }), ArgumentError, /no option "restart"/],
  [() => cg(a, b, { preconditioner: b }), ShapeError, /preconditioner must have shape \[2, 2]/],
  [() => cg(a, b, { preconditioner: () => three }), ShapeError, /the result of preconditioner/],
  [() => cg(() => doubles, b), DTypeError, /the result of a is float64/],
  [() => cg((x) => x.mul(2, { out: x }), b), ArgumentError, /read-only/],
  [() => gmres(a, b, { preconditioner: () => undefined }), ArgumentError, /must be a GpuArray/],
  [() => gmres(a, b, { restart: 0 }), ArgumentError, /^gmres: restart must be/],
])("refuses bad call %#, and leaves nothing behind", async (call, kind, message) => {
  const { live } = device.memory();
  const error = await (async () => call())().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(kind);
  expect(error.message).toMatch(message);
  expect(device.memory().live).toBe(live);
});

test("the async calls outlast a scope that made their operands", async () => {
  const pending = device.scope(() => [
    fromDense(square.mul(3)),
    fromCoo(indices, indices, b.mul(3), { shape }),
    cg(a, b.mul(3)),
  ]);
  const [dense, coo, { x }] = await Promise.all(pending);
  expect(await Promise.all([dense.data, coo.data].map((own) => own.toArray()))).toEqual([
    [3, 3],
    [6, 12],
  ]);
  expect(await x.slice(0).item()).toBeCloseTo(3, 4);
});

test("a disposed matrix says so", () => {
  const gone = csr(arrays);
  gone.dispose();
  expect(() => gone.matmul(b)).toThrow(DisposedError);
});

test.each(Object.entries({ cg, gmres }))(
  "%s computes in the wider dtype, and in float32 for integers",
  async (_, solve) => {
    using integers = a.withData(indptr.slice("1:"));
    using narrow = await solve(integers, indices);
    expect([narrow.x.dtype, await narrow.x.toArray()]).toEqual(["float32", [0, 0.5]]);
    using precise = a.withData(doubles);
    using wide = await solve(precise, complex);
    expect([wide.x.dtype, wide.converged]).toEqual(["complex128", true]);
  },
);

test("the kernels work with the 64-bit indices of huge arrays", async () => {
  using huge = await openDevice({ profile: { narrowIndexLimit: 1 } });
  const dense = huge.arange(1600).reshape([40, 40]).div(1600).add(huge.eye(40).mul(40));
  const [matrix, x] = [await fromDense(dense), huge.ones([40, 3])];
  const checked = csr({
    data: matrix.data,
    indices: matrix.indices,
    indptr: matrix.indptr,
    shape: [40, 40],
  });
  expect(await checked.matmul(x).sub(dense.matmul(x)).abs().max().item()).toBeLessThan(1e-4);
  expect((await gmres(checked, x.slice(":", 0))).converged).toBe(true);
});

test("PageRank finds the hubs, and the same ranks by two methods", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["examples/pagerank/main.js"]);
  const pages = [...stdout.matchAll(/page +(\d+): +(\d+) links/g)].map((found) =>
    found.slice(1).map(Number),
  );
  expect(pages[0][0]).toBe(0);
  expect(pages[0][1]).toBeGreaterThan(10_000);
  expect(Number(/add up to (\S+)\./.exec(stdout)[1])).toBeCloseTo(1, 4);
  expect(Number(/differ by (\S+) in all/.exec(stdout)[1])).toBeLessThan(1e-4);
});
