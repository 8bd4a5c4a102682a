import { testConformance } from "./backends.js";

testConformance("webgpu");
