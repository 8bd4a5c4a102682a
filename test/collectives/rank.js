// One rank of a scenario in nccl.test.ts: node rank.js SCENARIO RANK [ID]
// Rank 0 prints the id first. A rank that gets to the end of its scenario prints "passed".
import { createCommunicatorId, openCommunicator } from "@gpuarray/core";
import { openDevice } from "@gpuarray/cuda";
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { CHECKS } from "./checks.js";

const [scenario, rank] = [process.argv[2], Number(process.argv[3])];
const device = await openDevice();
const id = process.argv[4] ?? createCommunicatorId(device);
if (rank === 0) console.log(id);

const join = (options) => openCommunicator(device, { id, rank, size: 2, ...options });
const ones = (length) => device.array(new Float32Array(length).fill(1));

/** Both ranks get one collective through, and then rank 1 fails by `fail`. */
async function survive(options, fail, message) {
  const group = await join({ timeout: 12_000, ...options });
  const first = group.allReduce(ones(1));
  assert.equal(await first.item(), 2);
  if (rank === 1) {
    await sleep(300);
    return fail();
  }
  // More launches than the driver will queue, which would block this thread if they were sent.
  const result = group.allReduce(ones(1));
  for (let i = 0; i < 3000; i++) result.add(1, { out: result });
  await assert.rejects(result.item(), { name: "DeviceError", message });
  await assert.rejects(group.allReduce(ones(1)).item(), { name: "DeviceError" });
  assert.equal(await first.add(1).item(), 3);
}

const SCENARIOS = {
  async works() {
    const group = await join({ timeout: 20_000 });
    for (const check of Object.values(CHECKS)) await check(group);
    group.dispose();
    device.dispose();
  },
  async disagrees() {
    const group = await join({ timeout: 20_000 });
    const read = group.allReduce(ones(2 + rank)).data();
    await assert.rejects(read, { name: "ArgumentError", message: /\[2\].*\[3\]|\[3\].*\[2\]/ });
  },
  async alone() {
    await assert.rejects(join({ timeout: 1500 }), { name: "DeviceError", message: /1500 ms/ });
    assert.equal(await ones(1).item(), 1);
  },
  dies: () => survive({}, () => process.kill(process.pid, "SIGKILL"), /^allReduce/),
  stalls: () => survive({ compareCalls: false }, () => sleep(60_000), /12000 ms/),
};

await SCENARIOS[scenario]();
console.log("passed");
