// Chooses the order in which a product of several arrays is taken, two at a time.
import { range } from "../../layout/shape.js";

/** Names an axis. Axes of one name run together. */
export type Label = string | number;

/** The length of each axis of a factor. */
export type Lengths = ReadonlyMap<Label, number>;

/** Two factors leave the list, and their product joins its end. */
export interface Step {
  readonly pair: readonly [number, number];
  /** The product's axes: those that the result or another factor has. */
  readonly kept: Lengths;
}

interface Candidate extends Step {
  readonly cost: number;
  /** What the step adds to the elements in memory. */
  readonly growth: number;
  readonly isOuter: boolean;
}

/** Six factors have 2,700 orders. Longer lists are first shortened greedily. */
const MOST_SEARCHED = 6;

/** About how many multiply-adds take as long as storing an element and loading it again. */
const STORE_COST = 32;

const countOf = (lengths: Lengths): number =>
  [...lengths.values()].reduce((count, length) => count * length, 1);

function candidatesAmong(factors: readonly Lengths[], output: readonly Label[]): Candidate[] {
  const uses = new Map<Label, number>();
  for (const label of [...output, ...factors.flatMap((factor) => [...factor.keys()])])
    uses.set(label, (uses.get(label) ?? 0) + 1);
  return factors.flatMap((b, j) =>
    range(j).map((i): Candidate => {
      const a = factors[i];
      const all = new Map([...a, ...b]);
      const isNeeded = ([label]: [Label, number]): boolean =>
        uses.get(label) !== Number(a.has(label)) + Number(b.has(label));
      const kept = new Map([...all].filter(isNeeded));
      return {
        pair: [i, j],
        kept,
        cost: countOf(all) + STORE_COST * countOf(kept),
        growth: countOf(kept) - countOf(a) - countOf(b),
        isOuter: all.size === a.size + b.size,
      };
    }),
  );
}

const byPromise = (a: Candidate, b: Candidate): number =>
  Number(a.isOuter) - Number(b.isOuter) || a.growth - b.growth || a.cost - b.cost;

/** The cheapest steps that it finds, if they cost less than `budget`. */
function search(
  factors: readonly Lengths[],
  output: readonly Label[],
  budget: number,
): { steps: Step[]; cost: number } | undefined {
  if (factors.length === 1) return { steps: [], cost: 0 };
  const candidates = candidatesAmong(factors, output).sort(byPromise);
  let best: ReturnType<typeof search>;
  for (const step of factors.length > MOST_SEARCHED ? candidates.slice(0, 1) : candidates) {
    const left = (best?.cost ?? budget) - step.cost;
    if (left <= 0) continue;
    const others = factors.filter((_, i) => !step.pair.includes(i));
    const rest = search([...others, step.kept], output, left);
    if (rest) best = { steps: [step, ...rest.steps], cost: step.cost + rest.cost };
  }
  return best;
}

/** Steps that leave one factor, whose labels are all in `output`. */
export const cheapOrder = (factors: readonly Lengths[], output: readonly Label[]): Step[] =>
  search(factors, output, Infinity)?.steps ?? [];
