// bench/runners/runner.py times by the same method.

/** The time of a very short call is the host's, which is noisy and slow to warm up. */
const batchesOf = (steps: number): number => (steps > 400 ? 31 : 7);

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
  await drain();
  // A batch that is too short starts the count again, so the warm-up lasts while steps get faster.
  let steps = 1;
  let times: number[] = [];
  while (times.length < batchesOf(steps)) {
    const time = await timeBatch(steps);
    if (time >= batchMilliseconds) times.push(time);
    else [steps, times] = [Math.ceil(steps * Math.min(10, (1.2 * batchMilliseconds) / time)), []];
  }
  return (1000 * times.sort((a, b) => a - b)[times.length >> 1]) / steps;
}
