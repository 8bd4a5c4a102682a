import { create, find, messageOf } from "../dom.js";
import { readPicture, type Picture } from "./picture.js";

function show(canvas: HTMLCanvasElement, { image }: Picture): HTMLCanvasElement {
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** Holds one picture, which the user picks from the scenes or from a file. */
export class Slot {
  readonly #radios = new Map<Picture, HTMLInputElement>();
  #picture: Picture;
  /** Counts choices, so that a file that is slow to decode cannot replace a later one. */
  #choices = 0;

  constructor(
    readonly element: HTMLFieldSetElement,
    scenes: readonly Picture[],
    first: Picture,
    private readonly onChoice: () => void,
  ) {
    element.append(find(document, "#slot", HTMLTemplateElement).content.cloneNode(true));
    find(element, ".scenes", HTMLElement).append(...scenes.map((scene) => this.#labelFor(scene)));
    const input = find(element, "[type=file]", HTMLInputElement);
    input.addEventListener("change", () => {
      if (input.files?.length) void this.open(input.files[0]);
      // Otherwise the same file could not be chosen again.
      input.value = "";
    });
    this.picture = this.#picture = first;
  }

  get picture(): Picture {
    return this.#picture;
  }

  set picture(picture: Picture) {
    this.#picture = picture;
    this.#choices++;
    show(find(this.element, "canvas", HTMLCanvasElement), picture).ariaLabel = picture.name;
    for (const [scene, radio] of this.#radios) radio.checked = scene === picture;
    this.#warn("");
  }

  async open(file: File | undefined): Promise<void> {
    if (!file) return this.#warn("That is not a file. Save the picture first, and drop the file.");
    const choice = ++this.#choices;
    try {
      const picture = await readPicture(file);
      if (choice === this.#choices) this.#choose(picture);
    } catch (error) {
      if (choice === this.#choices) this.#warn(messageOf(error));
    }
  }

  #choose(picture: Picture): void {
    this.picture = picture;
    this.onChoice();
  }

  #warn(message: string): void {
    find(this.element, "[role=alert]", HTMLElement).textContent = message;
  }

  #labelFor(scene: Picture): HTMLElement {
    const radio = create("input", {
      type: "radio",
      name: this.element.id,
      className: "unseen",
      ariaLabel: scene.name,
      onchange: () => this.#choose(scene),
    });
    this.#radios.set(scene, radio);
    return create("label", { title: scene.name }, radio, show(create("canvas"), scene));
  }
}

/** A drop that misses every slot goes to the first, as the browser would leave the page for the file. */
export function acceptDrops(slots: readonly Slot[]): void {
  const slotAt = ({ target }: DragEvent): Slot =>
    slots.find(({ element }) => target instanceof Node && element.contains(target)) ?? slots[0];
  const highlight = (chosen?: Slot): void =>
    slots.forEach((slot) => slot.element.classList.toggle("dropping", slot === chosen));

  addEventListener("dragover", (event) => {
    event.preventDefault();
    highlight(slotAt(event));
  });
  addEventListener("dragleave", () => highlight());
  addEventListener("drop", (event) => {
    event.preventDefault();
    highlight();
    void slotAt(event).open(event.dataTransfer?.files[0]);
  });
}
