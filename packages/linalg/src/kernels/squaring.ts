// Squaring a matrix near the identity. 1 + x would round a tiny x away, so the ones of the diagonal
// are kept apart, each until its element has moved too far for that to help.
import { elementwise, type Value } from "@gpuarray/core";
import { teamKernel } from "./team-kernel.js";

/** What an element of (D + E)² has beyond that of E², from the ones of its row and its column. */
export const crossTerm = elementwise((x, row, column) => {
  const count = row.add(column);
  return count.eq(0).select(0, x.mul(count));
});

/** A diagonal element and its one, which it takes in once that is due. */
export const settle = elementwise((x, one): [Value, Value] => {
  const due = x.abs().gt(0.5).select(one, 0);
  return [x.add(due), one.sub(due)];
});

/** Takes each matrix less the identity. Squares it in place, as often as its own count says. */
export const squareHeld = teamKernel(
  "square",
  { matrix: "readwrite", count: "read" },
  (team, { matrix, count }) => {
    const { dtype, rows: n } = matrix;
    const [a, square, ones] = [
      team.hold(matrix),
      team.matrix(dtype, n, n),
      team.matrix(dtype, n, 1),
    ];
    const alongDiagonal = (visit: (i: Value) => void): void => {
      team.each([0, n], visit);
      team.sync();
    };
    alongDiagonal((i) => ones.set(i, 0, 1));
    team.k.loop(count.get(0, 0), () => {
      team.cells(n, n, (i, j) => {
        const cross = crossTerm(a.get(i, j), ones.get(i, 0), ones.get(j, 0));
        square.set(
          i,
          j,
          team.dot([0, n], cross, (t) => [a.get(i, t), a.get(t, j)]),
        );
      });
      team.sync();
      team.copy(square, a);
      alongDiagonal((i) => {
        const [x, one] = settle(a.get(i, i), ones.get(i, 0));
        a.set(i, i, x);
        ones.set(i, 0, one);
      });
    });
    alongDiagonal((i) => a.set(i, i, a.get(i, i).add(ones.get(i, 0))));
    team.copy(a, matrix);
  },
);
