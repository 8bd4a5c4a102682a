// bench/runners/runner.py times by the same method.

const BATCHES = 7;

export const DEFAULT_BATCH_MILLISECONDS = 20;

/** The median wall time of one step in microseconds, over batches that each end with `drain`. */
export async function timeSteps(
  step: () => Promise<unknown> | void,
  drain: () => Promise<unknown> | void,
  batchMilliseconds: number,
): Promise<number> {
  const timeBatch = async (steps: number): Promise<number> => {
    const start = performance.now();
    for (let i = 0; i < steps; i++) {
      const waiting = step();
      if (waiting) await waiting;
    }
    await drain();
    return performance.now() - start;
  };
  await timeBatch(1);
  // Finding the size of a batch is the rest of the warm-up.
  let steps = 1;
  for (let time; (time = await timeBatch(steps)) < batchMilliseconds;) {
    steps = Math.ceil(steps * Math.min(10, (1.1 * batchMilliseconds) / time));
  }
  const times: number[] = [];
  while (times.length < BATCHES) times.push(await timeBatch(steps));
  return (1000 * times.sort((a, b) => a - b)[BATCHES >> 1]) / steps;
}
