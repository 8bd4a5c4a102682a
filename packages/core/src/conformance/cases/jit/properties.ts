import { jit, type GpuArray, type RandomGenerator } from "../../../index.js";
import { underProfiles, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { download, VIEWS } from "../../placement.js";
import { Random } from "../../random.js";
import type { Trial } from "../../trial.js";
import { PROGRAM_DTYPES, runRandomProgram } from "./random-programs.js";

const UNEVEN = [[5], [6, 3], [3, 8], [70, 3], [20, 24], [2, 3, 4], [3, 300]];
/** Where lengths are equal or 1, one axis can be mistaken for another. */
const EVEN = [
  [4, 4],
  [17, 17],
  [2, 17, 17],
  [5, 5, 5],
  [17, 1],
  [6, 1, 6],
];
const SHAPES = [...UNEVEN, ...EVEN];

/** Four sets of the same inputs: two arrays, a row, and another name for the first or for part of it. */
function inputsFor(t: Trial): GpuArray[][] {
  const { random } = t;
  const shape = random.pick(SHAPES);
  const hosts = [shape, shape, shape.slice(-1)].map((own) => ({
    host: HostArray.from(random.pick(PROGRAM_DTYPES), own, () => random.integer(0, 10)),
    kind: random.pick(["contiguous", random.pick(VIEWS)] as const),
  }));
  const part = random.pick([undefined, "::-1", "1:"]);
  return range(4).map(() => {
    const arrays = hosts.map(({ host, kind }) => t.array(host, kind));
    return [...arrays, part ? arrays[0].slice(part) : arrays[0]];
  });
}

async function checkProgram(t: Trial): Promise<void> {
  const seed = t.random.bits();
  const steps: string[][] = [];
  const program = (generator: RandomGenerator, ...arrays: GpuArray[]): GpuArray[] => {
    const memories = range(3).map(() => ({ bound: 9 }));
    const inputs = arrays.map((array, i) => ({ array, memory: memories[i % 3] }));
    const outcome = runRandomProgram(new Random(seed, "program"), generator, inputs);
    steps.push(outcome.steps);
    return outcome.results;
  };
  const inputs = inputsFor(t);
  const jitted = jit(program);
  using first = t.device.random({ seed });
  using second = t.device.random({ seed });
  // The second call finds the first one's trace.
  for (const [plain, traced] of [inputs.slice(0, 2), inputs.slice(2)]) {
    const expected = [...t.device.scope(() => program(first, ...plain)), ...plain];
    const actual = [...jitted(second, ...traced), ...traced];
    t.equal(steps[1], steps[0], "the steps");
    expected.push(first.integers(1, { high: 1000 }));
    actual.push(second.integers(1, { high: 1000 }));
    for (const [i, array] of actual.entries())
      await t.expect(array, await download(expected[i]), {
        label: `array ${i} after ${steps[0].join(", ")}`,
      });
  }
}

const randomPrograms = (count: number, name: string): Case => ({
  name: `jit: random programs give what they give eagerly, ${name}`,
  async run(t) {
    for (let i = 0; i < count; i++) await checkProgram(t);
  },
});

export const propertyCases: Case[] = [
  { ...randomPrograms(3, "a few"), profile: "stress" },
  ...range(5).flatMap((round) => underProfiles([], randomPrograms(15, `round ${round + 1}`))),
];
