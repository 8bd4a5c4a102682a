// What a careless caller might pass in place of any argument.

function detached(Type) {
  const view = new Type(4);
  structuredClone(view.buffer, { transfer: [view.buffer] });
  return view;
}

/** A view that its buffer has shrunk away from, or with. */
function shrunk(length) {
  const buffer = new ArrayBuffer(64, { maxByteLength: 128 });
  const view = new Float32Array(buffer, 8, length);
  buffer.resize(20);
  return view;
}

function cyclic(holder, ...keys) {
  for (const key of keys) holder[key] = holder;
  return holder;
}

const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], 1);

/** Values that belong to no device, by name. Those with "huge" in it may ask for hours of work. */
export const HOST_VALUES = {
  undefined: undefined,
  null: null,
  true: true,
  NaN: NaN,
  Infinity: Infinity,
  "-Infinity": -Infinity,
  0: 0,
  "-0": -0,
  "-1": -1,
  1.5: 1.5,
  7: 7,
  "huge 2 ** 31": 2 ** 31,
  "huge -(2 ** 31) - 1": -(2 ** 31) - 1,
  "huge 2 ** 53 - 1": 2 ** 53 - 1,
  "huge 1e300": 1e300,
  "1n": 1n,
  "huge 2n ** 64n": 2n ** 64n,
  '""': "",
  '"1"': "1",
  '"__proto__"': "__proto__",
  '"toString"': "toString",
  '"int8"': "int8",
  symbol: Symbol("odd"),
  function: () => undefined,
  "{}": {},
  "bare object": Object.create(null),
  "cyclic object": cyclic({}, "re", "im", "start", "out"),
  complex: { re: 1, im: NaN },
  "half a complex": { re: 1, im: "i" },
  date: new Date(0),
  map: new Map([[1, 2]]),
  "[]": [],
  "[[]]": [[]],
  "[NaN]": [NaN],
  "[-1, -1]": [-1, -1],
  "[1.5, 2]": [1.5, 2],
  "[1n, 1n]": [1n, 1n],
  "[symbol, null]": [Symbol("odd"), null],
  "huge [2 ** 31, 2 ** 21]": [2 ** 31, 2 ** 21],
  "huge [2 ** 40, 0]": [2 ** 40, 0],
  holes: new Array(2),
  "long list": Array(1000).fill(1),
  "list of 33 ones": Array(33).fill(1),
  "cyclic list": cyclic([], 0, 1),
  "deep list": nested(20_000),
  ArrayBuffer: new ArrayBuffer(12),
  DataView: new DataView(new ArrayBuffer(12)),
  Int32Array: Int32Array.of(0, 1, 2),
  "detached floats": detached(Float32Array),
  "detached bytes": detached(Uint8Array),
  "shared floats": new Float32Array(new SharedArrayBuffer(12)),
  "tracking floats": shrunk(),
  "out-of-bounds floats": shrunk(8),
  "detached ndarray": { data: detached(Float32Array), shape: [0], stride: [1], offset: 0 },
  "huge ndarray": { data: Float32Array.of(1), shape: [2 ** 40], stride: [0], offset: 0 },
  "huge ndarray on a list": { data: [1], shape: [2 ** 40], stride: [0], offset: 0 },
};

/** Arrays and other objects that are real, but seldom what is wanted. */
export function deviceValues(device, otherDevice) {
  const one = device.array(1);
  const disposed = device.array([1, 2, 3]);
  disposed.dispose();
  return {
    device,
    "0-d array": one,
    "empty array": device.empty([0, 3]),
    "array of 32 axes": one.reshape(Array(32).fill(1)),
    "huge vector": one.broadcastTo(2 ** 40),
    "huge matrix": one.broadcastTo([2 ** 26, 2 ** 26]),
    "huge empty array": device.empty([2 ** 40, 0]),
    "disposed array": disposed,
    "array of another device": otherDevice.array([1, 2, 3]),
    "promise of an array": Promise.resolve(one),
  };
}
