import { testConformance } from "./backends.js";

testConformance("opencl");
