import { openDevice } from "@gpuarray/cpu";
import { header, save, saveArchive } from "@gpuarray/npy";
import { once } from "node:events";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { makeFolder, randomPoints } from "./cli-folder.js";

const { run, start, path, read, write, writeNpy } = makeFolder();

const device = await openDevice();
const GOOD = "1,2\n3,4\n0,0\n";
write("good.csv", GOOD);
write("three.csv", "1,2,3\n");
write("xy.csv", "x,y\n1,2\n");
write("yz.csv", "y,z\n2,1\n");
write("typo.csv", "1,2\n3,4o\n");
write("vast.csv", "1e30,2\n");
write("empty.csv", "");
write("none.npy", header("float32", [0, 2]));
write("cut.npy", header("float32", [2 ** 40, 2]));
write("cube.npy", await save(device.zeros([2, 2, 2])));
write("odd.npy", await save(device.array([[2n ** 53n + 1n, 0n]])));
write("two.npz", await saveArchive({ a: device.eye(2), b: device.eye(2) }));
writeNpy("nan.npy", [...randomPoints(40, 2, 1), [0, NaN]]);
writeNpy("many.npy", randomPoints(40_000, 2, 2));
mkdirSync(path("folder"));
symlinkSync("good.csv", path("link.csv"));

test.concurrent.each([
  ["knn absent.csv good.csv", /absent.csv: no such file/],
  ["knn folder good.csv", /folder: this is a folder/],
  ["knn empty.csv good.csv", /empty.csv: the file is empty/],
  ["knn none.npy good.csv", /none.npy: .*\[0, 2\], which is empty/],
  ["knn cut.npy good.csv", /cut.npy: the file is truncated/],
  ["knn cube.npy good.csv", /cube.npy: .*\[2, 2, 2\]. Reshape/],
  ["knn two.npz good.csv", /holds a, b. Choose one, as in two.npz:a/],
  ["knn good.csv typo.csv", /typo.csv: line 2, column 2: "4o"/],
  ["knn good.csv three.csv", /good.csv is 3 × 2 and three.csv is 1 × 3/],
  ["knn xy.csv yz.csv", /has the columns x,y and yz.csv has y,z/],
  ["knn good.csv good.csv --k 4", /--k is 4, but good.csv has 3 rows/],
  ["knn good.csv good.csv --k 0", /--k.* above 0/],
  ["knn odd.npy good.csv --k 1", /row 0: float64 cannot hold 9007199254740993/],
  ["knn vast.csv good.csv --k 1 --dtype float32", /line 1: the square of 1.0e\+30 is out of range/],
  ["knn good.csv good.csv --k 1 --metric cosine", /line 3 has no cosine .* zeros/],
  ["knn good.csv good.csv --k 1 --memory-limit 1K", /Raise --memory-limit/],
  ["knn good.csv good.csv --k 1 --out link.csv", /would overwrite the input good.csv/],
  ["knn good.csv good.csv --k 1 --out nowhere/x.csv", /cannot write nowhere\/x.csv: no such/],
  ["knn good.csv good.csv --k 1 --out folder", /cannot write folder: this is a folder/],
  ["knn good.csv good.csv --k 1 --out x.json", /must end in .npy/],
  ["knn good.csv good.csv --k 1 --out x.csv --distances ./x.csv", /two outputs have this name/],
  ["transport good.csv nan.npy", /nan.npy: row 40: NaN/],
  ["transport good.csv good.csv --epsilon 0", /--epsilon.* above 0/],
  ["transport good.csv good.csv --metric cosine", /no cosine between them/],
  ["transport many.npy many.npy", /no room for 40000 × 40000 costs/],
])("%s fails in one line", async (line, message) => {
  const { stdout, stderr, status } = await run(`${line} --backend cpu`);
  const complaint = stderr.replace(
    /^(cpu on JavaScript|knn: \d+%|.* is a heading|.* is read as data).*\n/gm,
    "",
  );
  expect(complaint).toMatch(/^error: .*\n$/);
  expect(complaint).toMatch(message);
  expect([status, stdout, read("good.csv")]).toEqual([1, "", GOOD]);
});

test("a run that fails halfway leaves the old output, and nothing else", async () => {
  write("folder/out.csv", "precious");
  const line = "knn good.csv nan.npy --k 1 --memory-limit 8K --backend cpu --out folder/out.csv";
  expect((await run(line)).stderr).toContain("row 40: NaN");
  expect([readdirSync(path("folder")), read("folder/out.csv")]).toEqual([["out.csv"], "precious"]);
});

test("a closed pipe is one line", async () => {
  const child = start("knn good.csv many.npy --k 3 --backend cpu");
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "close")]);
  expect(stderr).toMatch(/\nerror: cannot write the output: broken pipe\n$/);
  expect(status).toBe(1);
});

test("devices lists each backend as present or as missing", async () => {
  const { devices, missing } = JSON.parse((await run("devices --json")).stdout);
  expect(devices).toContainEqual({ backend: "cpu", index: 0, kind: "cpu", name: "JavaScript" });
  const backends = new Set([...devices, ...missing].map(({ backend }) => backend));
  expect(backends).toEqual(new Set(["cuda", "opencl", "webgpu", "wasm", "cpu"]));
});
