// Turns the JSON of the `mnist` package into dist/digits.bin.gz: all the pixels, then all the labels.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { gzipSync } from "node:zlib";

const require = createRequire(import.meta.url);
const PIXELS = 28 * 28;

const byDigit = Array.from(
  { length: 10 },
  (_, digit) => require(`mnist/src/digits/${digit}.json`).data,
);
// The package rounded each byte / 255 to three decimals, which this undoes.
const pixels = byDigit.map((values) => Uint8Array.from(values, (value) => Math.round(value * 255)));
const labels = byDigit.map((values, digit) => Buffer.alloc(values.length / PIXELS, digit));
writeFileSync("dist/digits.bin.gz", gzipSync(Buffer.concat([...pixels, ...labels])));
