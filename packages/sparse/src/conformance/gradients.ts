import { grad, type GpuArray } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import { csr, type CsrMatrix } from "../index.js";

/** With an empty row, an empty column, and two entries in one place. */
function matrixOf(data: GpuArray): CsrMatrix {
  const [indices, indptr] = [
    [2, 0, 2, 3, 0],
    [0, 3, 3, 5],
  ].map((own) => data.device.array(own, { dtype: "int32" }));
  return csr({ data, indices, indptr, shape: [3, 4] });
}

export const gradientCases: ConformanceCase[] = [
  {
    name: "sparse: gradients agree with differences",
    tier: "full",
    needs: { reference: true },
    async run({ checkGradient }) {
      for (const order of [1, 2] as const)
        for (const shape of [[4], [4, 2]])
          await checkGradient((data, x) => matrixOf(data).matmul(x), [[5], shape], { order });
      const others = (data: GpuArray, x: GpuArray): GpuArray[] => {
        const [a, y] = [matrixOf(data), x.copy()];
        a.matmul(y, { out: y.slice("1:") });
        return [y, a.transpose().toDense(), a.diagonal(), a.sum({ axis: 0 }), a.sum()];
      };
      await checkGradient(others, [[5], [4]]);
    },
  },
  {
    name: "sparse: the gradient in a matrix is a matrix with the same entries",
    tier: "full",
    async run({ device, assert }) {
      const [a, x] = [matrixOf(device.ones(5)), device.array([1, 2, 3, 4])];
      using slope = grad((own: CsrMatrix) => own.matmul(x).sum())(a);
      a.dispose();
      const dense = JSON.stringify(await slope.toDense().toArray());
      assert(dense === "[[1,0,6,0],[0,0,0,0],[1,0,0,4]]", `the gradient is ${dense}`);
    },
  },
];
