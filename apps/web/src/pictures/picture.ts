import { contextOf } from "../dom.js";

export interface Picture {
  readonly name: string;
  readonly image: ImageData;
}

/** Larger pictures are scaled down to this, which bounds the memory and the time of a redraw. */
const LONGEST_SIDE = 1600;

/** A picture that `draw` paints over white. */
export function drawPicture(
  name: string,
  [width, height]: readonly number[],
  draw: (context: OffscreenCanvasRenderingContext2D) => void,
): Picture {
  const context = contextOf(new OffscreenCanvas(width, height), { willReadFrequently: true });
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  draw(context);
  return { name, image: context.getImageData(0, 0, width, height) };
}

export async function readPicture(file: File): Promise<Picture> {
  const bitmap = await createImageBitmap(file).catch((cause: unknown) => {
    const problem = file.type.startsWith("image/")
      ? "is damaged, too large, or of a kind that this browser cannot read"
      : "is not a picture";
    throw new Error(`“${file.name}” ${problem}. Try a JPEG, PNG or WebP file.`, { cause });
  });
  try {
    const sides = [bitmap.width, bitmap.height];
    const scale = Math.min(1, LONGEST_SIDE / Math.max(...sides));
    const [width, height] = sides.map((side) => Math.max(1, Math.round(side * scale)));
    return drawPicture(file.name, [width, height], (context) => {
      context.imageSmoothingQuality = "high";
      context.drawImage(bitmap, 0, 0, width, height);
    });
  } finally {
    bitmap.close();
  }
}
