// Smears a picture sideways and adds noise, then restores it with a Wiener filter.
//
//   node examples/deblur/main.js [backend]
import { clip, conj, hypot, jit, norm, remainder, roll, square } from "@gpuarray/core";
import { irfft2, rfft2 } from "@gpuarray/fft";

const [HEIGHT, WIDTH, SMEAR, NOISE] = [24, 80, 13, 0.002];

/** A ring, and beside it some bars. */
function draw(device) {
  const [y, x] = [device.arange(HEIGHT).slice(":", null), device.arange(WIDTH)];
  const ring = hypot(y.sub(11.5), x.sub(20).div(2)).sub(7).abs().lt(1.5);
  const bars = x.sub(60).abs().lt(14).mul(y.sub(11.5).abs().lt(8)).mul(remainder(x, 7).lt(3));
  return ring.add(bars).astype("float32");
}

/** The spectrum of a blur that is centred on the first pixel. It wraps around at the edges. */
function responseOf(blur) {
  const padded = blur.device.zeros([HEIGHT, WIDTH]);
  padded.slice(...blur.shape.map((stop) => ({ stop }))).assign(blur);
  const shifts = blur.shape.map((length) => -Math.floor(length / 2));
  return rfft2(roll(padded, shifts, { axis: [0, 1] }));
}

const filter = (picture, gains) => irfft2(rfft2(picture).mul(gains), { s: picture.shape });

/** Divides by the response, except where that is so weak that noise would take over. */
const restore = jit((picture, response, noiseToSignal) =>
  filter(picture, conj(response).div(square(response.abs()).add(noiseToSignal))),
);

async function show(title, picture, original) {
  const error = await norm(picture.sub(original)).div(norm(original)).item();
  const shades = await clip(picture, 0, 1).mul(4).toArray();
  console.log(`${title}, off by ${(100 * error).toFixed(1)}%:`);
  for (const row of shades) console.log(row.map((shade) => " .+*#"[Math.round(shade)]).join(""));
}

const { openDevice } = await import(`@gpuarray/${process.argv[2] ?? "cpu"}`);
const device = await openDevice();

const original = draw(device);
const response = responseOf(device.full([1, SMEAR], 1 / SMEAR));
const noise = device.random({ seed: 1 }).normal(original.shape, { scale: NOISE });
const blurred = filter(original, response).add(noise);

await show("Blurred", blurred, original);
await show("Restored", restore(blurred, response, 5e-5), original);
device.dispose();
