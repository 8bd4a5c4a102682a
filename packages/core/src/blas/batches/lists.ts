// What the routines over lists share: checking every problem, and then launching them run by run.
import { checkArray, viewOf } from "../../api/arguments.js";
import { isGpuArray, type GpuArray } from "../../api/array.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { checkWritable } from "../../kernels/operands.js";
import type { Factor } from "../../kernels/product.js";
import { sameShape } from "../../layout/shape.js";
import { checkFactor, commonDType, type BlasDType, type Coefficient } from "../arguments.js";
import { protectingFrom, runsOf, type Problem, type Run } from "./runs.js";
import { launchTable, type Product } from "./table-kernel.js";

export interface Factors {
  readonly alpha: Factor;
  readonly beta: Factor;
}

type Coefficients = Record<keyof Factors, Coefficient>;

/** A routine over lists, with its options settled. */
export interface ListRoutine extends Factors {
  readonly name: string;
  /** The inputs and then `out`: each one's name, the caller's list, and its views' number of axes. */
  readonly lists: readonly (readonly [name: string, views: unknown, rank: number])[];
  /** A problem as a matrix product. */
  readonly asProduct: (problem: Problem) => Omit<Product, keyof Factors>;
  /** Solves one problem with the ordinary routine, which needs no table. */
  readonly solve: (problem: readonly GpuArray<BlasDType>[], factors: Coefficients) => void;
}

function checkLists({ name: routine, lists }: ListRoutine): Problem[] {
  const checked = lists.map(([name, views, rank]) => {
    if (!Array.isArray(views)) {
      throw new ArgumentError(`${routine}: ${name} must be a list of arrays, not ${show(views)}.`);
    }
    return Array.from(views, (item, i) => {
      const view = checkArray(routine, `${name}[${i}]`, item);
      // Only a run's first view reaches the launch, so this is where a disposed one is noticed.
      if (view.ndim === rank) return viewOf(routine, view, view);
      throw new ShapeError(
        `${routine}: ${name}[${i}] must be ${rank}-D, not of shape ${show(view.shape)}.`,
      );
    });
  });
  if (checked.some((views) => views.length !== checked[0].length)) {
    const lengths = lists.map(([name], i) => `${name} has ${checked[i].length}`).join(", ");
    throw new ShapeError(`${routine}: the lists must be equally long, but ${lengths}.`);
  }
  checked[checked.length - 1].forEach((out, i) => checkWritable(`${routine}: out[${i}]`, out));
  return checked[0].map((_, i) => checked.map((views) => views[i]));
}

const firstOf = ({ inputs, out }: Run): Problem => [...inputs, out].map(({ first }) => first);

/** The views of a run are alike, so its first problem answers for all. */
function checkProblem(routine: ListRoutine, problem: Problem, index: number, home: GpuArray): void {
  const { name, lists, alpha, beta } = routine;
  if (
    [...problem, alpha, beta].some(
      (operand) => isGpuArray(operand) && operand.device !== home.device,
    )
  ) {
    throw new ArgumentError(
      `${name}: the arrays are on different devices. Move one with await x.to(device).`,
    );
  }
  const dtype = commonDType(
    name,
    Object.fromEntries(lists.map(([own], i) => [`${own}[${index}]`, problem[i]])),
  );
  checkFactor(name, "alpha", alpha, dtype);
  checkFactor(name, "beta", beta, dtype);
  const { a, b, out } = routine.asProduct(problem);
  if (sameShape([a.columns, ...out.shape], [b?.rows ?? 1, a.rows, b?.columns ?? 1])) return;
  const shapes = lists.map(([own], i) => `${own} ${show(problem[i].shape)}`).join(", ");
  throw new ShapeError(`${name}: the shapes of problem ${index} do not fit together: ${shapes}.`);
}

/** A factor as the caller gave it. */
const given = (factor: Factor): Coefficient =>
  isGpuArray(factor) ? factor : (factor.value as Coefficient);

/** Solves the problems in list order. Inputs are read as they were before the call. */
export function runLists(routine: ListRoutine): void {
  const problems = checkLists(routine);
  if (problems.length === 0) return;
  const [[home]] = problems;
  const all = runsOf(problems);
  let index = 0;
  for (const run of all) {
    checkProblem(routine, firstOf(run), index, home);
    index += run.out.shifts.length;
  }
  const runs = all.filter(({ out }) => out.first.size > 0);

  home.device.scope(() => {
    const protect = protectingFrom(routine.name, runs);
    const [alpha, beta] = [routine.alpha, routine.beta].map((factor) =>
      isGpuArray(factor) ? protect({ first: factor, shifts: [0] }).first : factor,
    );
    for (const run of runs.map(({ inputs, out }) => ({ inputs: inputs.map(protect), out }))) {
      const problem = firstOf(run);
      if (run.out.shifts.length === 1)
        routine.solve(problem as GpuArray<BlasDType>[], { alpha: given(alpha), beta: given(beta) });
      else launchTable(routine.name, run, { ...routine.asProduct(problem), alpha, beta });
    }
  });
}
