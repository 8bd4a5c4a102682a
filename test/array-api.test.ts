// Where each function of the Python array API standard (2024.12) is, and that the manual says so.
import { readFileSync } from "node:fs";
import * as core from "@gpuarray/core";
import { openDevice } from "@gpuarray/cpu";
import * as cuda from "@gpuarray/cuda";
import { afterAll, expect, test } from "vitest";

const STANDARD = `
  arange asarray empty empty_like eye from_dlpack full full_like linspace meshgrid ones ones_like
  tril triu zeros zeros_like
  astype can_cast finfo iinfo isdtype result_type
  abs acos acosh add asin asinh atan atan2 atanh bitwise_and bitwise_invert bitwise_left_shift
  bitwise_or bitwise_right_shift bitwise_xor ceil clip conj copysign cos cosh divide equal exp expm1
  floor floor_divide greater greater_equal hypot imag isfinite isinf isnan less less_equal log log10
  log1p log2 logaddexp logical_and logical_not logical_or logical_xor maximum minimum multiply
  negative nextafter not_equal positive pow real reciprocal remainder round sign signbit sin sinh
  sqrt square subtract tan tanh trunc
  take take_along_axis
  matmul matrix_transpose tensordot vecdot
  broadcast_arrays broadcast_to concat expand_dims flip moveaxis permute_dims repeat reshape roll
  squeeze stack tile unstack
  argmax argmin count_nonzero nonzero searchsorted where
  unique_all unique_counts unique_inverse unique_values
  argsort sort
  cumulative_prod cumulative_sum max mean min prod std sum var
  all any diff`
  .trim()
  .split(/\s+/);

/** The rest keep their names, in camelCase. */
const RENAMED = {
  acos: "arccos",
  acosh: "arccosh",
  asarray: "array",
  asin: "arcsin",
  asinh: "arcsinh",
  atan: "arctan",
  atan2: "arctan2",
  atanh: "arctanh",
  bitwise_invert: "invert",
  bitwise_left_shift: "leftShift",
  bitwise_right_shift: "rightShift",
  concat: "concatenate",
  cumulative_prod: "cumprod",
  cumulative_sum: "cumsum",
  from_dlpack: "wrap",
  permute_dims: "transpose",
  pow: "power",
  unique_counts: "uniqueAll",
  unique_inverse: "uniqueAll",
  unique_values: "unique",
  var: "variance",
};

const device = await openDevice();
afterAll(() => device.dispose());

const owners = [core, device, device.empty(0), device.random(), cuda];
const exists = (name) => owners.some((owner) => name in owner);
const ourName = (name) => RENAMED[name] ?? name.replace(/_(.)/g, (_, c) => c.toUpperCase());

/** The rows of the porting page's tables, as the words that are set in code in each cell. */
const rowsOf = (text) =>
  text
    .split("\n")
    .filter((line) => line.startsWith("| "))
    .map((line) => line.split("|").slice(1, 3))
    .map((cells) => cells.map((cell) => cell.match(/`.*?`/g)?.join().match(/\w+/g) ?? []));

const [kept, respelt] = readFileSync("docs/porting.md", "utf8")
  .split(/These are spelt another way|## CuPy/)
  .map(rowsOf);
const keptNames = kept.flatMap(([, names]) => names).filter((word) => word !== "await");

test("all 133 functions of the standard have a counterpart", () => {
  expect(new Set(STANDARD).size).toBe(133);
  expect(STANDARD.filter((name) => !exists(ourName(name)))).toEqual([]);
});

test("the porting page leads from each to its counterpart", () => {
  const isListed = (name) =>
    name in RENAMED
      ? respelt.some(([theirs, ours]) => theirs.includes(name) && ours.includes(RENAMED[name]))
      : keptNames.includes(ourName(name));
  expect(STANDARD.filter((name) => !isListed(name))).toEqual([]);
});

test("every name that the porting page says is kept exists", () => {
  expect(keptNames.filter((name) => !exists(name))).toEqual([]);
});
