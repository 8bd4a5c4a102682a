import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { describeOn } from "./backends.js";
import { makeFolder, randomPoints } from "./cli-folder.js";

const { run, path, read, write, readNpy, writeNpy } = makeFolder();

const sum = (terms: number[]) => terms.reduce((a, b) => a + b);
const costOf = (a, b) => sum(a.map((x, i) => (x - b[i]) ** 2));

/** The textbook iteration, with no logarithms and no stages. */
function referencePlan(costs: number[][], epsilon: number): number[][] {
  const kernel = costs.map((row) => row.map((cost) => Math.exp(-cost / epsilon)));
  let [u, v] = [costs.map(() => 1), costs[0].map(() => 1)];
  for (let step = 0; step < 5000; step++) {
    u = kernel.map((row) => 1 / u.length / sum(row.map((x, j) => x * v[j])));
    v = v.map((_, j) => 1 / v.length / sum(kernel.map((row, i) => row[j] * u[i])));
  }
  return kernel.map((row, i) => row.map((x, j) => u[i] * x * v[j]));
}

const [source, target] = [randomPoints(12, 3, 1), randomPoints(17, 3, 2)];
writeNpy("source.npy", source);
writeNpy("target.npy", target);

test.each([
  ["float32", 1e-5, 2e-5],
  ["float64", 1e-12, 1e-11],
])("the plan in %s agrees with a float64 loop", async (dtype, tolerance, bound) => {
  const options = `--epsilon 0.02 --dtype ${dtype} --tolerance ${tolerance} --backend cpu`;
  const { stdout } = await run(`transport source.npy target.npy ${options} --out plan.npy --json`);
  const costs = source.map((a) => target.map((b) => costOf(a, b)));
  const expected = referencePlan(costs, 0.02).flat();
  const plan = await readNpy("plan.npy");
  expect(plan).toMatchObject({ dtype, shape: [12, 17] });
  expect(sum(plan.values.map((mass, i) => Math.abs(mass - expected[i])))).toBeLessThan(2 * bound);
  const { cost, converged } = JSON.parse(stdout);
  expect(converged).toBe(true);
  expect(Math.abs(cost - sum(costs.flat().map((c, i) => c * expected[i])))).toBeLessThan(bound);
});

// On a line the best plan is known: it keeps the order. The shift makes the costs far exceed epsilon.
const starts = randomPoints(12, 1, 3);
const ends = randomPoints(18, 1, 4).map(([x]) => [Math.fround(x + 2)]);
writeNpy("starts.npy", starts);
writeNpy("ends.npy", ends);

async function checkSharpPlan(backend: string, epsilon: number) {
  const line = `transport starts.npy ends.npy --epsilon ${epsilon} --backend ${backend}`;
  const { stdout, stderr, status } = await run(`${line} --out sharp.npy --json`);
  expect(status, stderr).toBe(0);
  const order = (points) => [...points.keys()].sort((i, j) => points[i][0] - points[j][0]);
  const expected = Array(12 * 18).fill(0);
  let cost = 0;
  for (let share = 0; share < 36; share++) {
    const [i, j] = [order(starts)[Math.floor(share / 3)], order(ends)[Math.floor(share / 2)]];
    expected[18 * i + j] += 1 / 36;
    cost += costOf(starts[i], ends[j]) / 36;
  }
  const { values } = await readNpy("sharp.npy");
  expect(sum(values.map((mass, i) => Math.abs(mass - expected[i])))).toBeLessThan(2e-4);
  expect(Math.abs(JSON.parse(stdout).cost / cost - 1)).toBeLessThan(1e-5);
}

test.each([1e-8, 1e-60])("epsilon %d gives the exact plan, in float32", (epsilon) =>
  checkSharpPlan("cpu", epsilon),
);

for (const backend of ["cuda", "opencl", "webgpu"])
  describeOn(backend, () =>
    test("a tiny epsilon gives the exact plan", () => checkSharpPlan(backend, 1e-8)),
  );

test("reports in words, and writes CSV", async () => {
  write("a.csv", "0\n10\n");
  write("b.csv", "13\n1\n");
  const { stdout } = await run(
    "transport a.csv b.csv --epsilon 0.001 --backend cpu --out plan.csv",
  );
  expect(stdout).toMatch(/^cost 5 at epsilon 0.001\nconverged in \d+ iterations, with a marginal/);
  const plan = read("plan.csv").trim().split("\n");
  expect(plan.map((line) => line.split(",").map(Number))).toEqual([
    [0, expect.closeTo(0.5, 12)],
    [expect.closeTo(0.5, 12), 0],
  ]);
});

test("points that coincide cost nothing", async () => {
  write("one.csv", "3,4\n");
  expect((await run("transport one.csv one.csv --backend cpu")).stdout).toMatch(/^cost 0 /);
});

test("not converging is a failure that writes no plan", async () => {
  const line = "transport source.npy target.npy --epsilon 1e-6 --max-iterations 5 --backend cpu";
  const { stdout, stderr, status } = await run(`${line} --out never.npy --json`);
  expect(JSON.parse(stdout)).toMatchObject({ converged: false, iterations: 5 });
  expect(stderr).toMatch(/error: did not converge in 5 iterations.*No plan was written/);
  expect([status, existsSync(path("never.npy"))]).toEqual([1, false]);
});
