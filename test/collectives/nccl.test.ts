// Processes that share one GPU, and meet over loopback.
import { createCommunicatorId, openCommunicator, UnavailableError } from "@gpuarray/core";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { describeOn } from "../backends.js";
import { required } from "../report-backends.js";

const LOOPBACK = { NCCL_SOCKET_IFNAME: "lo", NCCL_IB_DISABLE: "1" };
const children = [];

/** `ended` gives the exit code and the last line, or the errors if the code is not 0. */
function start(script, ...args) {
  const env = { ...process.env, ...LOOPBACK, NCCL_HOSTID: `host-${children.length}` };
  // A group of its own, so that what it starts is killed with it.
  const child = spawn(process.execPath, [script, ...args], { env, detached: true });
  children.push(child);
  const lines = [];
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  const id = new Promise((resolve) =>
    createInterface(child.stdout).on("line", (line) => {
      if (line.startsWith("nccl1:")) resolve(line);
      else lines.push(line);
    }),
  );
  const ended = once(child, "close").then(([code]) => ({ code, output: lines.join("\n"), errors }));
  return { id, ended };
}

async function startRanks(scenario, count = 2) {
  const first = start("test/collectives/rank.js", scenario, "0");
  const id = await Promise.race([first.id, first.ended]);
  if (count === 1 || typeof id !== "string") return [first.ended];
  return [first.ended, start("test/collectives/rank.js", scenario, "1", id).ended];
}

async function expectEnd(ended, line = "passed") {
  const { code, output, errors } = await ended;
  expect(code, `${output}\n${errors}`).toBe(0);
  expect(output).toContain(line);
}

describeOn("cuda", ({ openDevice }) => {
  afterAll(() => {
    vi.unstubAllEnvs();
    for (const { pid, exitCode, signalCode } of children) {
      if (exitCode === null && signalCode === null) process.kill(-pid, "SIGKILL");
    }
  });

  test("a missing library and a damaged id are named", async () => {
    using device = await openDevice();
    const joining = openCommunicator(device, { id: "nccl1:cut", rank: 0, size: 1 });
    await expect(joining).rejects.toThrow(/no id of NCCL's/);
    vi.stubEnv("GPUARRAY_NCCL", "/none/libnccl.so.2");
    expect(() => createCommunicatorId(device)).toThrow(UnavailableError);
    vi.unstubAllEnvs();
  });

  describe("NCCL", { concurrent: true, timeout: 35_000 }, () => {
    let missing;
    beforeEach(async ({ skip }) => {
      missing ??= findMissing();
      skip(Boolean(await missing), await missing);
    });

    async function findMissing() {
      for (const [name, value] of Object.entries(LOOPBACK)) vi.stubEnv(name, value);
      using device = await openDevice();
      try {
        createCommunicatorId(device);
      } catch (error) {
        if (!(error instanceof UnavailableError) || required.includes("nccl")) throw error;
        return error.message;
      }
    }

    test.for([
      ["every collective is right", "works"],
      ["ranks whose shapes differ are both told so", "disagrees"],
    ])("%s", async ([, scenario]) => {
      await Promise.all((await startRanks(scenario)).map((ended) => expectEnd(ended)));
    });

    test.for([
      ["never arrives", "alone", 1],
      ["dies", "dies", 2],
      ["stalls", "stalls", 2],
    ])("a rank that %s gives an error, and the other exits", async ([, scenario, count]) => {
      await expectEnd((await startRanks(scenario, count))[0]);
    });

    test("the sharded search agrees with the whole one", async () => {
      await expectEnd(start("examples/sharded-knn/main.js").ended, "the same 10 neighbours");
    });
  });
});
