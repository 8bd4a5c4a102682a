// The kernels that look at what a caller gave. They alone are checked, so products can be in graphs.
import { IndexError, kernel, type IntegerDType } from "@gpuarray/core";
import type { Axis } from "../arguments.js";
import { variants } from "./variants.js";

/** Copies indices as int32. One outside the axis is a late error, and becomes 0. */
export const copyIndices = variants((operation: string, axis: Axis, dtype: IntegerDType) =>
  kernel({
    name: operation,
    params: { given: { dtype }, length: "int32", copy: { dtype: "int32", access: "readwrite" } },
    body(k, { given, length, copy }) {
      const outside = (index: number): IndexError =>
        new IndexError(
          `${operation}: ${axis} ${index} is outside the matrix. ` +
            `Count ${axis}s from 0, and keep them below shape[${axis === "row" ? 0 : 1}].`,
        );
      k.when(k.globalThread.lt(given.size), () => {
        const index = given.get(k.globalThread).astype("int64");
        const isInside = index.ge(0).and(index.lt(length));
        k.when(isInside.not(), () => k.fail(outside, index));
        copy.set(k.globalThread, isInside.select(index, 0));
      });
    },
  }),
);

const RULE = "It must run from 0 to the number of entries, and never fall.";

const wrongStart = (value: number): IndexError =>
  new IndexError(`csr: indptr starts at ${value}. ${RULE}`);
const wrongEnd = (value: number): IndexError =>
  new IndexError(`csr: indptr ends at ${value}, which is not the length of data. ${RULE}`);
const fall = (at: number): IndexError =>
  new IndexError(`csr: indptr[${at}] is less than indptr[${at - 1}]. ${RULE}`);

/** Any flaw is a late error, and sets `isBroken`. */
export const inspectIndptr = variants((dtype: IntegerDType) =>
  kernel({
    name: "csr",
    params: { indptr: { dtype }, nnz: "int32", isBroken: { dtype: "int32", access: "readwrite" } },
    body(k, { indptr, nnz, isBroken }) {
      const i = k.globalThread;
      k.when(i.lt(indptr.size), () => {
        const [previous, own] = [i.sub(1).max(0), i].map((at) => indptr.get(at).astype("int64"));
        const flaws = [
          [i.eq(0).and(own.ne(0)), wrongStart, own],
          [i.eq(indptr.size.sub(1)).and(own.ne(nnz)), wrongEnd, own],
          [own.lt(previous), fall, i],
        ] as const;
        for (const [isFlawed, error, detail] of flaws) {
          k.when(isFlawed, () => {
            k.fail(error, detail);
            isBroken.atomicOr(0, 1);
          });
        }
      });
    },
  }),
);
