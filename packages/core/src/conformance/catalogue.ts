import type { Case } from "./case.js";
import { cases as arrays } from "./cases/arrays/index.js";
import { cases as blasExtras } from "./cases/blas-extras/index.js";
import { cases as blasMatrices } from "./cases/blas-matrices/index.js";
import { cases as blasVectors } from "./cases/blas-vectors/index.js";
import { cases as distances } from "./cases/distances/index.js";
import { cases as elementwise } from "./cases/elementwise/index.js";
import { cases as engines } from "./cases/engines/index.js";
import { cases as grad } from "./cases/grad/index.js";
import { cases as histograms } from "./cases/histograms/index.js";
import { cases as indexing } from "./cases/indexing/index.js";
import { cases as jit } from "./cases/jit/index.js";
import { cases as kernels } from "./cases/kernels/index.js";
import { cases as maths } from "./cases/maths/index.js";
import { cases as ordering } from "./cases/ordering/index.js";
import { cases as printing } from "./cases/printing/index.js";
import { cases as products } from "./cases/products/index.js";
import { cases as random } from "./cases/random/index.js";
import { cases as recording } from "./cases/recording/index.js";
import { cases as reductions } from "./cases/reductions/index.js";
import { cases as shapes } from "./cases/shapes/index.js";
import { cases as signal } from "./cases/signal/index.js";

export const CASES: readonly Case[] = [
  arrays,
  engines,
  kernels,
  recording,
  jit,
  grad,
  elementwise,
  maths,
  reductions,
  distances,
  indexing,
  histograms,
  ordering,
  shapes,
  products,
  signal,
  random,
  printing,
  blasVectors,
  blasMatrices,
  blasExtras,
].flat();
