import { testConformance } from "./backends.js";

testConformance("cuda");
