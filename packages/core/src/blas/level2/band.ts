import { checkArray, checkInteger, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Template } from "../../api/launch.js";
import { workingOf } from "../../dtype/promotion.js";
import { contracting } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import { unravel } from "../../ir/tensor.js";
import { apartFrom } from "../../kernels/map.js";
import { spread, withLayout } from "../../kernels/operands.js";
import { applyScaling, scaling, type Factor } from "../../kernels/product.js";
import { widened } from "../../kernels/reduction.js";
import { ceilDiv } from "../../layout/shape.js";
import {
  batchOf,
  checkTransposition,
  checkUpdate,
  commonDType,
  updateTarget,
  type BlasDType,
  type Transposition,
  type Update,
  type UpdateOptions,
} from "../arguments.js";
import { conjugate } from "../conjugate.js";

interface Args {
  readonly ab: GpuArray;
  readonly x: GpuArray;
  readonly out: GpuArray;
  readonly factors: readonly Factor[];
  readonly kl: number;
  readonly ku: number;
  readonly shape: readonly number[];
  readonly size: number;
  readonly trans: Transposition;
}

/** A thread for each result walks the diagonals, so neighbouring threads read along a row of `ab`. */
const bandTemplate: Template<Args> = {
  name: "band",
  fills: true,
  body(k, { ab, x, out, factors, kl, ku, shape, size, trans }) {
    k.when(k.globalThread.lt(size), () => {
      const place = unravel(k.globalThread, shape);
      const [batch, i] = [place.slice(0, -1), place[place.length - 1]];
      const [before, after] = trans === "none" ? [kl, ku] : [ku, kl];
      const total = k.variable(constant(0, workingOf(out.dtype)), "total");
      k.loop(
        { start: i.sub(before).max(0), stop: i.add(after).add(1).min(x.length(-1)), unroll: 4 },
        (j) => {
          const [row, column] = trans === "none" ? [i, j] : [j, i];
          const entry = widened(ab.at(...batch, ku.add(row).sub(column), column));
          const product = (trans === "conjugate" ? conjugate(entry) : entry).mul(x.at(...batch, j));
          total.set(contracting(() => total.get().add(product)));
        },
      );
      out.set(
        place,
        applyScaling(
          total.get(),
          factors.map((factor) => factor.at(...place)),
        ),
      );
    });
  },
};

interface Band {
  readonly m: number | undefined;
  readonly kl: number;
  readonly ku: number;
  readonly trans: Transposition;
}

function planGbmv(
  planner: Planner,
  ab: GpuArray,
  x: GpuArray,
  band: Band,
  update: Update,
): GpuArray {
  const { operation } = planner;
  const { kl, ku, trans } = band;
  const dtype = commonDType(operation, { ab, x, out: update.out });
  const batch = batchOf(operation, "ab", ab, [kl + ku + 1, undefined]);
  const n = ab.shape[ab.ndim - 1];
  const [rows, columns] = trans === "none" ? [band.m ?? n, n] : [n, band.m ?? n];
  const out = updateTarget(
    planner,
    update,
    dtype,
    [batch, batchOf(operation, "x", x, [columns])],
    [rows],
  );
  const batched = (operand: GpuArray, rank: number): GpuArray =>
    apartFrom(planner, operand, [out]).broadcastTo([
      ...out.shape.slice(0, -1),
      ...operand.shape.slice(-rank),
    ]);
  const factors = scaling(update.alpha, update.beta, out)
    .map((factor) => apartFrom(planner, factor, [out], "unless aligned"))
    .map((factor) => withLayout(planner, factor, spread(planner, factor, out.shape)));
  planner.launch(bandTemplate, {
    args: {
      ab: batched(ab, 2),
      x: batched(x, 1),
      out,
      factors,
      kl,
      ku,
      shape: out.shape,
      size: out.size,
      trans,
    },
    spec: undefined,
    groups: ceilDiv(out.size, planner.profile.groupSize),
  });
  return out;
}

export interface GbmvOptions<D extends BlasDType> extends UpdateOptions<D> {
  /** The matrix's rows before `trans`; by default as many as it has columns. */
  readonly m?: number;
  /** The diagonals below the main one. */
  readonly kl: number;
  /** The diagonals above the main one. */
  readonly ku: number;
  readonly trans?: Transposition;
}

/** `out = alpha · op(a) · x + beta · out`, for a band matrix stored as `ab[ku + i - j, j] = a[i, j]`. */
export function gbmv<D extends BlasDType>(
  ab: GpuArray<D>,
  x: GpuArray<D>,
  options: GbmvOptions<D>,
): GpuArray<D> {
  const checked = checkOptions("gbmv", options, ["m", "kl", "ku", "trans", "alpha", "beta", "out"]);
  const band = {
    m: checked.m === undefined ? undefined : checkInteger("gbmv", "m", checked.m, 0),
    kl: checkInteger("gbmv", "kl", checked.kl, 0),
    ku: checkInteger("gbmv", "ku", checked.ku, 0),
    trans: checkTransposition("gbmv", "trans", checked.trans),
  };
  return run(
    "gbmv",
    planGbmv,
    checkArray("gbmv", "ab", ab),
    checkArray("gbmv", "x", x),
    band,
    checkUpdate("gbmv", checked),
  ) as GpuArray<D>;
}
