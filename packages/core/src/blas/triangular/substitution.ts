// The kernels of the triangular solves, for any storage format. They count rows in the order of
// solving, which for an upper triangle is from the last, and so see every triangle as a lower one.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Template, Traced } from "../../api/launch.js";
import { contracting, loop, variable } from "../../ir/control.js";
import { unravel, type Tensor } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import { ceilDiv, sizeOf, type Shape } from "../../layout/shape.js";
import { MatrixAccessor, type Matrix } from "../formats.js";

/** `matrix · solution = residual`. All three have the same batch axes, and none overlaps another. */
export interface System {
  readonly matrix: Matrix;
  /** The right-hand sides `[..., n, columns]`, less the terms of the unknowns solved so far. */
  readonly residual: GpuArray;
  readonly solution: GpuArray;
}

/** Some neighbouring rows, in the order of solving. */
export interface Rows<T = number> {
  readonly start: T;
  readonly stop: T;
}

/** The side of the diagonal blocks that a group holds in shared memory. */
export const DIAGONAL_BLOCK = 16;

/** The most right-hand sides that share a group, and so its loads of the matrix. */
const MOST_COLUMNS = 32;

/** One right-hand side of a system, inside a kernel. */
class Equations {
  /** How many unknowns before its own an equation can hold. */
  readonly bandwidth: Value;
  readonly #accessor: MatrixAccessor;

  constructor(
    private readonly system: Traced<System>,
    private readonly batch: readonly Value[],
    private readonly column: Value,
  ) {
    this.bandwidth = system.matrix.below.add(system.matrix.above);
    this.#accessor = new MatrixAccessor(system.matrix, batch);
  }

  /** An element that is stored, and is not on a unit diagonal. */
  coefficient(i: Value, j: Value): Value {
    return this.#accessor.stored(this.#row(i), this.#row(j));
  }

  /** The position of row `i` in the residual or the solution. */
  locate(sides: Tensor, i: Value): Value {
    return sides.locate([...this.batch, this.#row(i), this.column]);
  }

  /** Takes the terms of some solved unknowns out of a later equation. */
  eliminate(i: Value, { start, stop }: Rows<Value>, unknown: (j: Value) => Value): void {
    const { residual } = this.system;
    const position = this.locate(residual, i);
    const rest = variable(residual.load(position), "rest");
    loop({ start: start.max(i.sub(this.bandwidth)), stop, unroll: 4 }, (j) => {
      const [a, x] = [this.coefficient(i, j), unknown(j)];
      rest.set(contracting(() => rest.get().sub(a.mul(x))));
    });
    residual.store(position, rest.get());
  }

  #row(i: Value): Value {
    const { above, rows } = this.system.matrix;
    return above.eq(0).select(i, rows.sub(1).sub(i));
  }
}

interface SubstitutionArgs {
  readonly system: System;
  readonly rows: Rows;
  /** The lengths of the batch axes, then the number of groups that share out the columns. */
  readonly grid: Shape;
}

/**
 * A group solves its columns block by block. Each cell of the residual belongs to one thread from
 * first to last, because a barrier orders only shared memory; unknowns pass through that.
 */
const substitutionTemplate: Template<SubstitutionArgs, { readonly columns: number }> = {
  name: "substitute",
  body(k, { system, rows, grid }, { columns }) {
    const { matrix, residual, solution } = system;
    const place = unravel(k.group, grid);
    const lanes = k.groupSize / columns;
    const [lane, slot] = [k.thread.quot(columns), k.thread.rem(columns)];
    const column = place[place.length - 1].mul(columns).add(slot);
    const isActive = column.lt(residual.length(-1));
    const equations = new Equations(system, place.slice(0, -1), column);
    const { bandwidth } = equations;
    const forOwnRows = (start: Value, stop: Value, body: (i: Value) => void): void => {
      const first = start.add(lane.sub(start).and(lanes - 1));
      k.when(isActive, () => k.loop({ start: first, stop, step: lanes }, body));
    };

    const coefficients = k.shared(residual.dtype, DIAGONAL_BLOCK * (DIAGONAL_BLOCK + 1), "block");
    const unknowns = k.shared(residual.dtype, DIAGONAL_BLOCK * columns, "unknowns");
    k.loop({ ...rows, step: DIAGONAL_BLOCK }, (start) => {
      const stop = start.add(DIAGONAL_BLOCK).min(rows.stop);
      const cell = (i: Value, j: Value): Value =>
        i
          .sub(start)
          .mul(DIAGONAL_BLOCK + 1)
          .add(j.sub(start));
      const own = (i: Value): Value => i.sub(start).mul(columns).add(slot);
      const solved = (j: Value): Value => {
        const rest = unknowns.get(own(j));
        return matrix.isUnit.select(rest, rest.div(coefficients.get(cell(j, j))));
      };

      k.loop({ start: k.thread, stop: DIAGONAL_BLOCK ** 2, step: k.groupSize }, (at) => {
        const [i, j] = [start.add(at.quot(DIAGONAL_BLOCK)), start.add(at.rem(DIAGONAL_BLOCK))];
        const isStored = i.sub(j).ge(matrix.isUnit).and(i.sub(j).le(bandwidth)).and(i.lt(stop));
        k.when(isStored, () => coefficients.set(cell(i, j), equations.coefficient(i, j)));
      });
      forOwnRows(start, stop, (i) =>
        unknowns.set(own(i), residual.load(equations.locate(residual, i))),
      );
      k.barrier();

      k.loop({ start, stop: stop.sub(1) }, (j) => {
        forOwnRows(j.add(1), j.add(1).add(bandwidth).min(stop), (i) => {
          const [rest, a, x] = [unknowns.get(own(i)), coefficients.get(cell(i, j)), solved(j)];
          unknowns.set(
            own(i),
            contracting(() => rest.sub(a.mul(x))),
          );
        });
        k.barrier();
      });
      forOwnRows(start, stop, (i) => {
        const x = solved(i);
        unknowns.set(own(i), x);
        solution.store(equations.locate(solution, i), x);
      });
      k.barrier();

      forOwnRows(stop, stop.add(bandwidth).min(rows.stop), (i) =>
        equations.eliminate(i, { start, stop }, (j) => unknowns.get(own(j))),
      );
      k.barrier();
    });
  },
};

/** Solves for some rows, once the terms of all earlier unknowns are out of their residual. */
export function substitute(planner: Planner, system: System, rows: Rows): void {
  const { shape, ndim } = system.residual;
  const { groupSize } = planner.profile;
  const columns = shape[ndim - 1] < MOST_COLUMNS / 4 ? 1 : Math.min(MOST_COLUMNS, groupSize);
  const grid = [...shape.slice(0, -2), ceilDiv(shape[ndim - 1], columns)];
  planner.launch(substitutionTemplate, {
    args: { system, rows, grid },
    spec: { columns },
    groups: sizeOf(grid),
    groupSize: Math.min(groupSize, columns * 4 * DIAGONAL_BLOCK),
  });
}

interface EliminationArgs {
  readonly system: System;
  readonly solved: Rows;
  /** The lengths of the batch axes, then the numbers of equations and of columns. */
  readonly shape: Shape;
  readonly size: number;
}

const eliminationTemplate: Template<EliminationArgs> = {
  name: "eliminate",
  body(k, { system, solved, shape, size }) {
    k.when(k.globalThread.lt(size), () => {
      const place = unravel(k.globalThread, shape);
      const [i, column] = place.slice(-2);
      const equations = new Equations(system, place.slice(0, -2), column);
      equations.eliminate(solved.stop.add(i), solved, (j) =>
        system.solution.load(equations.locate(system.solution, j)),
      );
    });
  },
};

/** Takes the `solved` unknowns out of the equations from there up to `stop` that the band reaches. */
export function eliminate(planner: Planner, system: System, solved: Rows, stop: number): void {
  const { below, above } = system.matrix;
  const shape = system.residual.shape.with(-2, Math.min(stop - solved.stop, below + above));
  const size = sizeOf(shape);
  planner.launch(eliminationTemplate, {
    args: { system, solved, shape, size },
    spec: undefined,
    groups: ceilDiv(size, planner.profile.groupSize),
  });
}
