import "../workers/dispose-symbol.js";
import { openAvailable, type Backend, type Engine } from "../workers/backends.js";
import { serve } from "../workers/remote.js";
import { applyTable } from "./colour-table.js";
import { paintFromBuffer, paintFromCopy } from "./painters.js";
import { toPixels, type Pixels } from "./pixels.js";
import { recolourToPng, type Png } from "./png.js";
import { transferColours, type ColourTransfer, type Solution } from "./transport.js";

/** Await each call before the next. */
export type TransferService = (options: { wanted?: Backend; canvas: OffscreenCanvas }) => Promise<{
  describe: () => Engine;
  solve: (source: ImageData, target: ImageData) => Promise<Solution>;
  draw: (strength: number) => Promise<void>;
  /** `source` is the picture that was solved for, at any size. `progress` gets the share that is done. */
  toPng: (source: ImageBitmapSource, strength: number, progress: MessagePort) => Promise<Png>;
}>;

const service: TransferService = async ({ wanted, canvas }) => {
  const [device, engine] = await openAvailable(wanted);
  const paint =
    engine.backend === "webgpu" ? paintFromBuffer(canvas, device) : paintFromCopy(canvas);
  let picture: Pixels | undefined;
  let transfer: ColourTransfer | undefined;

  function solved(): [Pixels, ColourTransfer] {
    if (picture && transfer) return [picture, transfer];
    throw new Error("There is no result yet.");
  }

  return {
    describe: () => engine,
    async solve(source, target) {
      transfer?.[Symbol.dispose]();
      transfer = undefined;
      picture?.dispose();
      picture = toPixels(device, source);
      using palette = toPixels(device, target);
      transfer = await transferColours(picture, palette);
      const { samples, iterations, converged } = transfer;
      return { samples, iterations, converged };
    },
    async draw(strength) {
      const [picture, transfer] = solved();
      using table = transfer.tableAt(strength);
      using pixels = applyTable(picture, table);
      const [height, width] = pixels.shape;
      // Resizing clears the canvas, which would flicker.
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
      await paint(pixels);
    },
    async toPng(source, strength, progress) {
      const [, transfer] = solved();
      using table = transfer.tableAt(strength);
      return await recolourToPng(source, table, (share) => progress.postMessage(share));
    },
  };
};

serve(service);
