// Each expected text is what NumPy 2.5 prints.
import { ArgumentError, DisposedError, format } from "../../../index.js";
import type { DType, Nested, Scalar } from "../../../index.js";
import type { Case } from "../../case.js";
import { range } from "../../host-array.js";

type Example = readonly [dtype: DType, values: Nested<Scalar>, text: string];

const printing = (behaviour: string, examples: readonly Example[]): Case => ({
  name: `printing: ${behaviour}`,
  needs: { dtypes: [...new Set(examples.map(([dtype]) => dtype))] },
  async run(t) {
    for (const [dtype, values, text] of examples) {
      using x = t.device.array(values, { dtype });
      t.equal(await format(x), text, dtype);
    }
  },
});

export const cases: Case[] = [
  printing("floats line up, with the fewest digits for their dtype", [
    ["float32", [0.1, 1 / 3, -2.5, 100], "[  0.1          0.33333334  -2.5        100.        ]"],
    ["float32", [NaN, -Infinity, 1.5, -0], "[ nan -inf  1.5 -0. ]"],
    ["float32", [2 ** -9, 1], "[0.00195312 1.        ]"],
    ["float16", [0.1, 3.14159], "[0.1  3.14]"],
  ]),
  printing("large, small and far-apart floats get exponents", [
    ["float32", [1e-5, 1.5, -123.456], "[ 1.00000e-05  1.50000e+00 -1.23456e+02]"],
    ["float32", [1, 1000], "[   1. 1000.]"],
    ["float32", [1, 1001], "[1.000e+00 1.001e+03]"],
    ["float32", [1e6], "[1.e+06]"],
  ]),
  printing("float64 is cut to eight places, except alone", [
    ["float64", [1 / 3, 2], "[0.33333333 2.        ]"],
    ["float64", [1e100, 1], "[1.e+100 1.e+000]"],
    ["float64", 1 / 3, "0.3333333333333333"],
  ]),
  printing("integers, bools and complex numbers", [
    ["int8", [[-128], [5]], "[[-128]\n [   5]]"],
    ["uint64", [2n ** 64n - 1n, 1n], "[18446744073709551615                    1]"],
    ["bool", [true, false], "[ True False]"],
    [
      "complex64",
      [
        { re: 1.5, im: 2 },
        { re: -10, im: -0.25 },
        { re: NaN, im: Infinity },
      ],
      "[  1.5+2.j   -10. -0.25j   nan +infj]",
    ],
  ]),
  printing("0-d arrays print as scalars, and empty ones as brackets", [
    ["float32", 3, "3.0"],
    ["float32", 1e-10, "1e-10"],
    ["float32", 1e6, "1e+06"],
    ["int64", -5n, "-5"],
    ["bool", true, "True"],
    ["complex64", { re: 1, im: -2 }, "(1-2j)"],
    ["complex64", { re: 0, im: 2 }, "2j"],
    ["float32", [[], []], "[]"],
  ]),
  printing("long rows wrap, and blank lines part matrices", [
    [
      "float32",
      range(30),
      "[ 0.  1.  2.  3.  4.  5.  6.  7.  8.  9. 10. 11. 12. 13. 14. 15. 16. 17.\n" +
        " 18. 19. 20. 21. 22. 23. 24. 25. 26. 27. 28. 29.]",
    ],
    ["int32", [0, 4].map((i) => [[i], [i + 2]]), "[[[0]\n  [2]]\n\n [[4]\n  [6]]]"],
  ]),
  {
    name: "printing: a view of over 1000 elements shows its edges as they were at the call",
    async run(t) {
      const x = t.device.array(Int32Array.from(range(2000)));
      const [whole, cut] = [x.slice(":1000"), x.reshape([40, 50]).slice("::-1", "1:").T].map(
        format,
      );
      x.dispose();
      t.assert(!(await whole).includes("..."), "1000 elements were cut");
      t.equal((await cut).split("\n"), [
        "[[1951 1901 1851 ...  101   51    1]",
        " [1952 1902 1852 ...  102   52    2]",
        " [1953 1903 1853 ...  103   53    3]",
        " ...",
        " [1997 1947 1897 ...  147   97   47]",
        " [1998 1948 1898 ...  148   98   48]",
        " [1999 1949 1899 ...  149   99   49]]",
      ]);
      await t.rejects(DisposedError, /format/, format(x));
      await t.rejects(ArgumentError, /format: x must be a GpuArray/, format([1] as never));
    },
  },
  {
    name: "printing: only the edges are read",
    async run(t) {
      using x = t.device.array(7);
      t.equal(await format(x.broadcastTo(2 ** 45)), "[7. 7. 7. ... 7. 7. 7.]");
    },
  },
  {
    name: "printing: logging shows dtype, shape and device",
    run(t) {
      const { backend, name } = t.device.info;
      const x = t.device.empty([2, 3], { dtype: "int16" });
      const logged = (hook: symbol): unknown =>
        (Reflect.get(x, hook) as (hint: string) => unknown).call(x, "string");
      const text = `GpuArray(int16, [2, 3], ${backend}: ${name}`;
      t.equal(logged(Symbol.toPrimitive), `${text})`, "in a template");
      t.equal(logged(Symbol.for("nodejs.util.inspect.custom")), `${text})`, "in Node's console");
      t.equal(JSON.parse(JSON.stringify(x)), `${text})`, "in JSON");
      x.dispose();
      t.equal(logged(Symbol.toPrimitive), `${text}, disposed)`);
    },
  },
];
