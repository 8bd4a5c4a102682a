import fc from "fast-check";
import { expect, test } from "vitest";
import { UsageError } from "../errors.js";
import { readTable } from "./table.js";

const read = (text: string | Buffer, options = {}) => readTable(Buffer.from(text), options);
const CLEAN = [1.5, -2, 1200.25, 4];

test.each([
  ["no header", "1.5,-2\n1200.25,4"],
  ["a header", "x,y\n1.5,-2\n1200.25,4\n"],
  ["a BOM and CRLF", "\ufeff1.5,-2\r\n1200.25,4\r\n"],
  ["mixed line ends", "x,y\r\n1.5,-2\r1200.25,4\n"],
  ["UTF-16", Buffer.from("\ufeffx\ty\r\n1.5\t-2\r\n1200.25\t4\r\n", "utf16le")],
  ["a header in Latin-1", Buffer.from("größe;höhe\n1,5;-2\n1200,25;4", "latin1")],
  ["decimal commas", "1,5;-2\n1.200,25;4"],
  ["quoted decimal commas", '"1,5","-2"\n"1200,25","4"'],
  ["grouped digits", '1.5,−2\n"1,200.25",4'],
  ["aligned columns", "# x y\n    1.5e0  -2\n1200.25     4"],
  ["blank rows and trailing separators", "\n1.5, -2,\n\n,,\n1200.25, 4,\n,,\n"],
  ["a title", "Run 7, by Ann; final\n\nx;y\n1,5;-2\n1200,25;4"],
  ["a date above the header", "2024-01-31,\nx,y\n1.5,-2\n1200.25,4"],
])("reads a table with %s", (_, text) => expect([...read(text).values]).toEqual(CLEAN));

test.each([
  ["1,2\n3,\n", /line 2 has 1 cell, but line 1 has 2/],
  ["1,2\n,4\n", /line 2, column 1: the cell is empty/],
  ["1,oops\n3,4\n", /line 1, column 2: "oops" is no finite number/],
  ["NaN,NaN\n3,4\n", /line 1, column 1: "NaN"/],
  ["#N/A,#N/A\n3,4\n", /line 1, column 1: "#N\/A"/],
  ["$1,$2\n3,4\n", /line 1, column 1: "\$1"/],
  ["1,2\nx,y\n3,4\n", /line 2, column 1: "x"/],
  ["1,2\n0x10,4\n", /line 2, column 1: "0x10"/],
  ["1,2\n1e999,4\n", /line 2, column 1: "1e999" is too large/],
  ["x,y\n1,5,2,5\n", /line 2 has 4 cells, but line 1 has 2/],
  ["1,5;2\n3.5;4\n", /line 2, column 1: "3.5" does not fit the decimal comma of "1,5" on line 1/],
  ["1;2\n1.234;4\n", /line 2: "1.234" could be 1.234 or 1234/],
  ["1\t2\n1,234\t4\n", /line 2: "1,234" could be 1234 or 1.234/],
  ["height\n1,5\n2,25\n", /line 2: "1,5" could be two numbers/],
  [",x,y\n0,1,2\n", /line 1: the first column has no name/],
  ['1,2\n"3,4\n5,6\n', /line 2: a quote/],
  ["x,y\n", /no row of numbers/],
])("refuses %j", (text, message) => expect(() => read(text)).toThrow(message));

test.each([
  ["1.234;2\n", { decimal: "comma" }, [1234, 2]],
  ["1.234;2\n0,5;1\n", {}, [1234, 2, 0.5, 1]],
  ["height\n1,5\n2,25\n", { decimal: "comma" }, [1.5, 2.25]],
  ["height\n1,5\n2,25\n", { decimal: "point" }, [1, 5, 2, 25]],
  [",x,y\n0,1,2\n", { columns: "2-" }, [1, 2]],
  ["x,kind,y\n1,iris,2\n3,rose,4\n", { columns: "y,x" }, [2, 1, 4, 3]],
  ["1,2,iris\n3,4,\n", { columns: "1-2" }, [1, 2, 3, 4]],
  ["0,1\n5,6\n", { skip: 1 }, [5, 6]],
])("reads %j with %j", (text, options, values) => {
  expect([...read(text, options).values]).toEqual(values);
});

test("reports what it leaves out, and a row that may be a header", () => {
  expect(read("Title\nx,y\n1,2\n,\n3,4\n,\n")).toMatchObject({
    lines: [3, 5],
    notes: [
      'line 1 is a heading, not data: "Title"',
      'line 2 is a heading, not data: "x,y"',
      "skipped 1 empty row, from line 4",
    ],
  });
  expect(read("0,1,2\n5,6,7\n").notes).toEqual([expect.stringMatching(/line 1 .* --skip 1/)]);
});

test("any table, in any dialect, is read exactly or refused as ambiguous", () => {
  const number = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((x) => x + 0),
    fc.integer({ min: -99999, max: 99999 }).map((n) => n / 1000),
    fc.nat(2000),
  );
  const table = fc
    .integer({ min: 2, max: 4 })
    .chain((n) => fc.array(fc.array(number, { minLength: n, maxLength: n }), { minLength: 1 }));
  const dialect = fc.constantFrom(",.", ";.", ";,", "\t.", "\t,", " .", "|.");
  fc.assert(
    fc.property(table, dialect, fc.boolean(), (rows, [delimiter, mark], hasHeader) => {
      const cells = rows.map((row) => row.map((x) => String(x).replace(".", mark)));
      if (hasHeader) cells.unshift(rows[0].map((_, i) => `c${i}`));
      try {
        expect([...read(cells.map((row) => row.join(delimiter)).join("\n")).values]).toEqual(
          rows.flat(),
        );
      } catch (error) {
        if (!(error instanceof UsageError && /could be/.test(error.message))) throw error;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
