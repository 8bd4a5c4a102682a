// Arrays that are made after another, or from a formula.
import {
  ArgumentError,
  bitcast,
  blackman,
  DTypeError,
  elementwise,
  emptyLike,
  fullLike,
  hamming,
  hanning,
  logspace,
  onesLike,
  zerosLike,
  type DType,
} from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { epsilonOf } from "../../numbers.js";
import { download } from "../../placement.js";

/** Elements of several dtypes that have the same bits. */
const SAME_BITS: readonly Partial<Record<DType, HostArray["values"]>>[] = [
  { bool: [false, true], uint8: [0, 1] },
  { uint8: [128, 255], int8: [-128, -1] },
  { int16: [-32768, 1, 0x3c00, 0x7c00, -1025], float16: [-0, 2 ** -24, 1, Infinity, -65504] },
  { int32: [-(2 ** 31), 1, 0x3f800000, -0x800000], float32: [-0, 2 ** -149, 1, -Infinity] },
  { int64: [-0x3fffffffc0800000n], complex64: [{ re: 1, im: -2 }] },
  { uint64: [1n, 0xbff0000000000001n], float64: [2 ** -1074, -1 - 2 ** -52] },
];

const TAPERS = [
  [hanning, [0.5, 0.5, 0]],
  [hamming, [0.54, 0.46, 0]],
  [blackman, [0.42, 0.5, 0.08]],
] as const;

export const makingCases: Case[] = [
  {
    name: "creation: zerosLike and its kin take what is not given from an array",
    async run(t) {
      const x = t.device.empty([3, 2], { dtype: "int32" }).T;
      await t.expect(
        zerosLike(x),
        HostArray.from("int32", [2, 3], () => 0),
      );
      await t.expect(fullLike(x, 7, { shape: 2 }), HostArray.vector("int32", [7, 7]));
      await t.expect(
        onesLike(x.slice(0, 0), { dtype: "float32" }),
        new HostArray("float32", [], [1]),
      );
      t.equal([emptyLike(x).strides, emptyLike(x, { order: "F" }).strides].join(" "), "3,1 1,2");
      const { live } = t.device.memory();
      t.throws(DTypeError, /fullLike: 0.5 does not fit in int32/, () => fullLike(x, 0.5));
      t.throws(DTypeError, /bitcast: int32 has 32 bits, but int8 has 8/, () => bitcast(x, "int8"));
      t.throws(ArgumentError, /logspace: base/, () => logspace(t.device, 0, 1, 2, { base: -1 }));
      t.throws(ArgumentError, /hanning: expected a device/, () => hanning(x as never, 2));
      t.throws(DTypeError, /hamming: int32/, () =>
        hamming(t.device, 2, { dtype: x.dtype as never }),
      );
      t.equal(t.device.memory().live, live);
    },
  },
  ...SAME_BITS.map((same): Case => {
    const dtypes = Object.keys(same) as DType[];
    return {
      name: `creation: bitcast keeps the bits between ${dtypes.join(" and ")}`,
      tier: "float32" in same ? "quick" : "full",
      needs: { dtypes },
      async run(t) {
        const hosts = dtypes.map((dtype) => HostArray.vector(dtype, same[dtype] ?? []));
        for (const [from, to] of [hosts, hosts.toReversed()]) {
          const actual = await download(bitcast(t.array(from, "reversed"), to.dtype));
          t.equal([actual.dtype, actual.values], [to.dtype, to.values]);
        }
      },
    };
  }),
  {
    name: "creation: bitcast takes traced values",
    tier: "full",
    async run(t) {
      const next = elementwise((x) => bitcast(bitcast(x, "int32").add(1), "float32"));
      await t.holds(next(t.device.array([1, -2])), [1 + 2 ** -23, -2 - 2 ** -22]);
    },
  },
  {
    name: "creation: logspace in float32 is within an ULP, and exact where it can be",
    tier: "full",
    async run(t) {
      await t.holds(
        logspace(t.device, 0, 10, 11),
        range(11).map((i) => 10 ** i),
      );
      await t.holds(logspace(t.device, 1, -2, 3, { base: 2, endpoint: false }), [2, 1, 0.5]);
      const expected = HostArray.from("float32", [500], (i) => 10 ** (-30 + (68 * i) / 499));
      await t.expect(logspace(t.device, -30, 38, 500), expected, { ulps: 1 });
    },
  },
  {
    name: "creation: logspace in float64",
    tier: "full",
    needs: { dtypes: ["float64"] },
    async run(t) {
      const expected = HostArray.from("float64", [9], (i) => 3 ** (i / 4 - 1));
      const actual = logspace(t.device, -1, 1, 9, { base: 3, dtype: "float64" });
      await t.expect(actual, expected, { ulps: 4 });
    },
  },
  ...forDTypes(["float16", "float32", "float64"], [], (dtype) => ({
    name: "creation: tapering windows are their sums of cosines, and symmetric",
    async run(t) {
      for (const [taper, [a, b, c]] of TAPERS) {
        for (const length of [0, 1, 2, 9, 300]) {
          const expected = HostArray.from(dtype, [length], (i) => {
            const angle = (2 * Math.PI * i) / (length - 1);
            return length === 1 ? 1 : a - b * Math.cos(angle) + c * Math.cos(2 * angle);
          });
          const actual = taper(t.device, length, { dtype });
          await t.expect(actual, expected, {
            absolute: (dtype === "float16" ? 0.5 : 4) * epsilonOf(dtype),
          });
          const { values } = await download(actual);
          t.equal(values, values.toReversed(), "the window reversed");
        }
      }
    },
  })),
];
