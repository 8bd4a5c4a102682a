import { expect, onTestFinished, test } from "vitest";
import { RunnerProcess } from "../bench/runner-process.js";
import { formatResults, PLAIN } from "../bench/tables.js";

test("a runner that crashes or hangs loses that task alone", async () => {
  const script = `
    const send = (reply) => require("fs").writeSync(3, JSON.stringify(reply) + "\\n");
    send({});
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const task = JSON.parse(line);
      if (task === "crash") throw new RangeError("broken");
      if (task !== "hang") send({ task });
    });`;
  const runner = new RunnerProcess([process.execPath, "-e", script], 3);
  onTestFinished(() => runner.stop());
  expect(await runner.ask("crash")).toEqual({ error: "RangeError: broken" });
  expect(await runner.ask("hang")).toEqual({ error: "killed after 3 s" });
  expect(await runner.ask("add")).toEqual({ task: "add" });
});

test("a program that is not installed is an error in the reply", async () => {
  const reply = await new RunnerProcess(["no-such-program"], 3).ask("add");
  expect(reply.error).toMatch(/no-such-program ENOENT/);
});

/** The printed results of one workload, given each runner's row and our targets. */
function print(rows, ...targets) {
  const reports = Object.entries(rows).map(([runner, row]) => ({
    runner,
    device: { name: "a card" },
    rows: [{ name: "add", work: { bytes: 1e6 }, ...row }],
  }));
  const workloads = [{ name: "add", targets }];
  const run = { date: "2000-01-01", on: "gpu", runners: Object.keys(rows), workloads };
  return formatResults({ ...run, reports }, PLAIN);
}

const target = { runner: "cuda", against: ["pytorch", "cupy"], ratio: 1 };

test("a target is judged by the fastest peer, and a near miss is a miss", () => {
  const peers = { pytorch: { microseconds: 2000 }, cupy: { microseconds: 999 } };
  expect(print({ cuda: { microseconds: 1000 }, ...peers }, target)).toMatch(
    /CuPy +999 +0\.99 +1 MISSED/,
  );
  expect(print({ cuda: { microseconds: 900 }, ...peers }, target)).toMatch(/1\.11 +1 met/);
});

test("too much memory or a wrong answer misses a target", () => {
  const pytorch = { microseconds: 2 };
  const hungry = { microseconds: 1, extraBytes: 300 };
  expect(print({ cuda: hungry, pytorch }, { ...target, mostExtraBytes: 256 })).toContain("MISSED");
  expect(print({ cuda: { error: "wrong" }, pytorch }, target)).toMatch(/MISSED +FAILED: wrong/);
});

test("a peer's failure is shown, and wins us nothing", () => {
  const text = print({ cuda: { microseconds: 1 }, pytorch: { error: "no room" } }, target);
  expect(text).toContain("1 unjudged");
  expect(text).toContain("pytorch failed add: no room");
});
