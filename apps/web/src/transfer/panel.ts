import { create, find, messageOf } from "../dom.js";
import { drawScenes } from "../pictures/scenes.js";
import { acceptDrops, Slot } from "../pictures/slot.js";
import type { Backend } from "../workers/backends.js";
import { connect, type Remote } from "../workers/remote.js";
import type { Solution } from "./transport.js";
import TransferWorker from "./worker.js?worker";
import type { TransferService } from "./worker.js";

type Transfer = Remote<TransferService>;

/** Hands the result's canvas to a worker, which opens a device. */
export function connectTransfer(section: HTMLElement, wanted: Backend): Promise<Transfer> {
  const canvas = find(section, ".result canvas", HTMLCanvasElement).transferControlToOffscreen();
  return connect<TransferService>(new TransferWorker(), { wanted, canvas }, { transfer: [canvas] });
}

function summarize({ samples, iterations, converged }: Solution, milliseconds: number): string {
  const outcome = converged ? "Matched" : "Roughly matched";
  const time = Math.round(milliseconds).toLocaleString("en");
  return `${outcome} ${samples} colours of each picture in ${iterations} Sinkhorn iterations, and drew the result, in ${time} ms.`;
}

function download(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  create("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function setUpTransfer(section: HTMLElement, transfer: Transfer): void {
  const result = find(section, ".result", HTMLElement);
  const status = find(result, "[role=status]", HTMLElement);
  const slider = find(result, "[name=strength]", HTMLInputElement);
  const save = find(result, "[name=save]", HTMLButtonElement);
  const strength = (): number => slider.valueAsNumber / 100;
  const show = (textContent: string, className = ""): void =>
    void Object.assign(status, { textContent, className });

  // Changes that come while the worker is busy merge, so a dragged slider never builds a queue.
  const stale = { pictures: false, drawing: false };
  let isUpdating = false;

  async function solve(): Promise<void> {
    stale.pictures = false;
    result.ariaBusy = "true";
    save.disabled = true;
    show("Matching colours…");
    const start = performance.now();
    const solution = await transfer.solve(source.picture.image, target.picture.image);
    await transfer.draw(strength());
    show(summarize(solution, performance.now() - start));
    save.disabled = false;
  }

  async function update(what: keyof typeof stale): Promise<void> {
    stale[what] = true;
    if (isUpdating) return;
    isUpdating = true;
    while (stale.pictures || stale.drawing) {
      stale.drawing = false;
      const updating = stale.pictures ? solve() : transfer.draw(strength());
      await updating.catch((error) => show(messageOf(error), "error"));
    }
    result.ariaBusy = "false";
    isUpdating = false;
  }

  const scenes = drawScenes();
  const [source, target] = ["#source", "#target"].map((id, index) => {
    const element = find(section, id, HTMLFieldSetElement);
    return new Slot(element, scenes, scenes[index], () => void update("pictures"));
  });
  acceptDrops([source, target]);

  slider.addEventListener("input", () => void update("drawing"));
  find(result, "[name=swap]", HTMLButtonElement).addEventListener("click", () => {
    [source.picture, target.picture] = [target.picture, source.picture];
    void update("pictures");
  });
  save.addEventListener("click", () => {
    transfer.toPng(strength()).then(
      (blob) => download(blob, "colour-transfer.png"),
      (error) => show(messageOf(error), "error"),
    );
  });
  void update("pictures");
}
