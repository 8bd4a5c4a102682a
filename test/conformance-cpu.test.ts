import { testConformance } from "./backends.js";

testConformance("cpu");
