import "../workers/dispose-symbol.js";
import type { Device, DeviceInfo } from "@gpuarray/core";
import { contextOf } from "../dom.js";
import { openAvailable, type Backend } from "../workers/backends.js";
import { serve } from "../workers/remote.js";
import type { Pixels } from "./colour-table.js";
import { paintFromBuffer, paintFromCopy, toImageData } from "./painters.js";
import { transferColours, type ColourTransfer, type Solution } from "./transport.js";

export type TransferService = (options: { wanted: Backend; canvas: OffscreenCanvas }) => Promise<{
  describe: () => { backend: Backend; info: DeviceInfo };
  /** Await it before the next call. */
  solve: (source: ImageData, target: ImageData) => Promise<Solution>;
  draw: (strength: number) => Promise<void>;
  toPng: (strength: number) => Promise<Blob>;
}>;

const upload = (device: Device, { data, width, height }: ImageData): Pixels =>
  device.array(new Uint32Array(data.buffer), { shape: [height, width] });

const service: TransferService = async ({ wanted, canvas }) => {
  const [backend, device] = await openAvailable(wanted);
  const paint = backend === "webgpu" ? paintFromBuffer(canvas, device) : paintFromCopy(canvas);
  let picture: Pixels | undefined;
  let transfer: ColourTransfer | undefined;

  function recolour(strength: number): Pixels {
    if (!transfer) throw new Error("There is no result yet.");
    return transfer.apply(strength);
  }

  return {
    describe: () => ({ backend, info: device.info }),
    async solve(source, target) {
      transfer?.[Symbol.dispose]();
      transfer = undefined;
      picture?.dispose();
      picture = upload(device, source);
      using palette = upload(device, target);
      transfer = await transferColours(picture, palette);
      const { samples, iterations, converged } = transfer;
      return { samples, iterations, converged };
    },
    async draw(strength) {
      using pixels = recolour(strength);
      const [height, width] = pixels.shape;
      // Resizing clears the canvas, which would flicker.
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
      await paint(pixels);
    },
    async toPng(strength) {
      using pixels = recolour(strength);
      const image = await toImageData(pixels);
      const copy = new OffscreenCanvas(image.width, image.height);
      contextOf(copy).putImageData(image, 0, 0);
      return copy.convertToBlob();
    },
  };
};

serve(service);
