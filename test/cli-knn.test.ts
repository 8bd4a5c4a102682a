import { openDevice } from "@gpuarray/cpu";
import { save, saveArchive } from "@gpuarray/npy";
import { expect, test } from "vitest";
import { describeOn } from "./backends.js";
import { makeFolder, randomPoints } from "./cli-folder.js";

const { run, read, write, readNpy, writeNpy } = makeFolder();

const sum = (terms: number[]) => terms.reduce((a, b) => a + b);
const gaps = (a, b) => a.map((x, i) => Math.abs(x - b[i]));
const dot = (a, b) => sum(a.map((x, i) => x * b[i]));
const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));

const METRICS = {
  euclidean: (a, b) => Math.hypot(...gaps(a, b)),
  sqeuclidean: (a, b) => Math.hypot(...gaps(a, b)) ** 2,
  manhattan: (a, b) => sum(gaps(a, b)),
  chebyshev: (a, b) => Math.max(...gaps(a, b)),
  cosine: (a, b) => 1 - cosine(a, b),
  cosineSimilarity: cosine,
  dot,
  hamming: (a, b) => gaps(a, b).filter(Boolean).length / a.length,
  jaccard: (a, b) => sum(gaps(a, b)) / sum(a.map((x, i) => Math.max(x, b[i]))),
  unequalCount: (a, b) => gaps(a, b).filter((gap) => gap > 1e-5).length,
};

function nearest(data, queries, k, metric) {
  const sign = ["dot", "cosineSimilarity"].includes(metric) ? -1 : 1;
  return queries.map((query) =>
    data
      .map((row, index) => ({ index, distance: METRICS[metric](query, row) }))
      .sort((a, b) => sign * (a.distance - b.distance))
      .slice(0, k),
  );
}

async function report(line: string) {
  const { stdout, stderr, status } = await run(`${line} --json`);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

const [data, queries] = [randomPoints(101, 5, 1), randomPoints(19, 5, 2)];
writeNpy("data.npy", data, "float64");
writeNpy("queries.npy", queries);

test.concurrent.each(Object.keys(METRICS))(
  "%s agrees with a float64 loop, in blocks",
  async (metric) => {
    const found = await report(
      `knn data.npy queries.npy --k 20 --metric ${metric} --backend cpu --memory-limit 32K`,
    );
    const expected = nearest(data, queries, 20, metric);
    expect(found).toMatchObject({ version: 1, backend: "cpu", dtype: "float64", metric, k: 20 });
    expect(found.indices).toEqual(expected.map((list) => list.map(({ index }) => index)));
    expect(found.distances).toEqual(
      expected.map((list) => list.map(({ distance }) => expect.closeTo(distance, 12))),
    );
  },
);

// Rows this long would be split to fill the device. Each of 7 comes back 39 times, so ties abound.
const distinct = randomPoints(7, 600, 3);
const wideQueries = randomPoints(33, 600, 4);
writeNpy(
  "repeats.npy",
  Array.from({ length: 273 }, (_, i) => distinct[i % 7]),
);
writeNpy("wide.npy", wideQueries);

async function checkBlocksChangeNothing(backend: string, k: number) {
  const line = `knn repeats.npy wide.npy --k ${k} --backend ${backend}`;
  const whole = await report(line);
  const expected = nearest(distinct, wideQueries, 7, "euclidean").map((list) =>
    list.flatMap(({ index }) => Array.from({ length: 39 }, (_, i) => index + 7 * i)).slice(0, k),
  );
  expect(whole.indices).toEqual(expected);
  for (const limit of ["100K", "500K"])
    expect(await report(`${line} --memory-limit ${limit}`)).toEqual(whole);
}

test.each([45, 273])("data larger than the device gives the same bits and ties, with k %i", (k) =>
  checkBlocksChangeNothing("cpu", k),
);

for (const backend of ["cuda", "opencl", "webgpu"]) {
  describeOn(backend, () => {
    test("data larger than the device gives the same bits and ties", () =>
      checkBlocksChangeNothing(backend, 45));
  });
}

describeOn("webgpu", () => {
  test("float64 is done in software where the numbers need it, and they are rounded only on request", async () => {
    writeNpy("large.npy", [[16777217], [16777216]], "int32");
    write("short.csv", "0.5\n3\n");
    write("far.csv", "1000000.3,0\n1000000.2,0.11\n");
    write("near.csv", "1000000.2,0\n");
    const on = (files: string) => run(`knn ${files} --k 1 --backend webgpu`);
    const wide = await on("data.npy queries.npy");
    expect(wide.stderr).toMatch(/in float64, in software/);
    expect(wide.stdout).toBe((await run("knn data.npy queries.npy --k 1 --backend cpu")).stdout);
    expect((await on("far.csv near.csv")).stdout).toBe("0\n");
    expect((await on("large.npy large.npy")).stdout).toBe("0\n1\n");
    expect(await on("short.csv short.csv")).toMatchObject({
      stdout: "0\n1\n",
      stderr: expect.stringContaining("in float32"),
    });
    expect((await on("large.npy large.npy --dtype float32")).stdout).toBe("0\n0\n");
  });
});

test("wide integers keep their digits", async () => {
  writeNpy("whole.npy", [[16777217], [16777216]], "int32");
  expect((await run("knn whole.npy whole.npy --k 1 --backend cpu")).stdout).toBe("0\n1\n");
});

write("line.csv", "x;y\n0;0\n3;4\n0,5;0\n");
write("probes.tsv", "3\t4\n0\t0\n");

test("prints a line for each query, and says where it ran", async () => {
  const { stdout, stderr } = await run("knn line.csv probes.tsv --k 2 --device javascript");
  expect(stdout).toBe("1 2\n0 2\n");
  expect(stderr).toContain("cpu on JavaScript: 3 × 2 and 2 × 2 in float64\n");
});

test("matches columns by their names", async () => {
  write("swapped.csv", "y,x\n0,0.5\n");
  expect((await run("knn line.csv swapped.csv --k 1 --backend cpu")).stdout).toBe("2\n");
});

test("leaves out labels, and says so", async () => {
  write("iris.csv", "x,y,species\n9,9,setosa\n3,4,virginica\n0,0.5,setosa\n");
  const { stdout, stderr } = await run("knn iris.csv probes.tsv --k 1 --backend cpu");
  expect(stdout).toBe("1\n2\n");
  expect(stderr).toContain('iris.csv: column 3 ("species") has no numbers, and is left out\n');
});

test("rounds the integers of a text only on request", async () => {
  write("times.csv", "1700000000000000001\n1700000000000000100\n");
  const line = "knn times.csv times.csv --k 1 --backend cpu";
  expect((await run(line)).stderr).toMatch(/error: times.csv: line 1.* --dtype float64/);
  expect((await run(`${line} --dtype float64`)).stdout).toBe("0\n0\n");
});

test("keeps nothing on the heap for a cell like 1.234, whose mark is in doubt", async () => {
  write("fixed.csv", `${Array(100).fill("1.125").join()}\n`.repeat(6000));
  write("origin.csv", Array(100).fill(0).join());
  const line = "knn fixed.csv origin.csv --k 1 --metric manhattan --backend cpu --json";
  const { stdout, stderr } = await run(line, ["--max-old-space-size=40"]);
  expect(stdout, stderr).toContain('"distances":[[112.5]]');
});

test("writes indices and distances to files", async () => {
  const line = "knn line.csv probes.tsv --k 3 --metric manhattan --backend cpu";
  expect((await run(`${line} --out i.npy --distances d.csv`)).stdout).toBe("");
  expect(await readNpy("i.npy")).toEqual({
    dtype: "int32",
    shape: [2, 3],
    values: [1, 2, 0, 0, 2, 1],
  });
  expect(read("d.csv")).toBe("0,6.5,7\n0,0.5,7\n");
});

test("reads Fortran order in blocks, and members of an archive", async () => {
  using device = await openDevice();
  const train = device.array(data, { order: "F" });
  write("fortran.npy", await save(train));
  write("both.npz", await saveArchive({ train, test: device.array(queries) }, { compress: true }));
  const lines = nearest(data, queries, 5, "euclidean").map((list) =>
    list.map(({ index }) => index).join(" "),
  );
  for (const files of ["fortran.npy queries.npy --memory-limit 8K", "both.npz:train both.npz:test"])
    expect((await run(`knn ${files} --backend cpu`)).stdout).toBe(`${lines.join("\n")}\n`);
});
