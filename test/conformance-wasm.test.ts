import { testConformance } from "./backends.js";

testConformance("wasm");
