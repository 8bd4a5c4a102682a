import { testConformance } from "./backends.js";

testConformance("cuda");
testConformance("cuda", { cublas: false, filter: /^(matmul|blas)/ });
