import { find, messageOf, warn } from "../dom.js";
import type { Picture } from "../pictures/picture.js";
import { drawScenes } from "../pictures/scenes.js";
import { acceptDrops, Slot } from "../pictures/slot.js";
import type { Backend } from "../workers/backends.js";
import { connect, type Remote } from "../workers/remote.js";
import { save } from "./save.js";
import type { Solution } from "./transport.js";
import TransferWorker from "./worker.js?worker";
import type { TransferService } from "./worker.js";

type Transfer = Remote<TransferService>;

interface Settings {
  readonly picture: Picture;
  readonly palette: Picture;
  readonly strength: number;
}

/** What the worker is doing. */
interface Task {
  readonly label: "Matching colours…" | "Drawing…" | "Saving…";
  readonly done: Promise<void>;
  /** How much is done, where that is known. */
  share?: number;
}

/** Hands the result's canvas to a worker, which opens a device. */
export function connectTransfer(section: HTMLElement, wanted?: Backend): Promise<Transfer> {
  const canvas = find(section, ".result canvas", HTMLCanvasElement).transferControlToOffscreen();
  return connect<TransferService>(new TransferWorker(), { wanted, canvas }, { transfer: [canvas] });
}

function summarize({ samples, iterations, converged }: Solution, milliseconds: number): string {
  const outcome = converged ? "Matched" : "Roughly matched";
  const time = Math.round(milliseconds).toLocaleString("en");
  return `${outcome} ${samples} colours of each picture in ${iterations} Sinkhorn iterations, and drew the result, in ${time} ms.`;
}

export function setUpTransfer(section: HTMLElement, transfer: Transfer): void {
  const result = find(section, ".result", HTMLElement);
  const canvas = find(result, "canvas", HTMLCanvasElement);
  const activity = find(result, ".activity", HTMLElement);
  const alert = find(result, "[role=alert]", HTMLElement);
  const status = find(result, "[role=status]", HTMLElement);
  const slider = find(result, "[name=strength]", HTMLInputElement);
  const swapButton = find(result, "[name=swap]", HTMLButtonElement);
  const saveButton = find(result, "[name=save]", HTMLButtonElement);

  const scenes = drawScenes();
  const slots = ["#source", "#target"].map((id, index) => {
    const element = find(section, id, HTMLFieldSetElement);
    return new Slot(element, scenes, scenes[index], () => void update());
  });
  const [source, target] = slots;
  const wanted = (): Settings => ({
    picture: source.picture,
    palette: target.picture,
    strength: slider.valueAsNumber / 100,
  });

  /** What the canvas shows, unless that is nothing or the last try failed. */
  let shown: Settings | undefined;
  let toSave: Settings | undefined;
  let task: Task | undefined;

  const isSolved = (): boolean =>
    shown?.picture === source.picture && shown.palette === target.picture;

  async function solve(settings: Settings): Promise<void> {
    const { picture, palette, strength } = settings;
    shown = undefined;
    status.textContent = "";
    const start = performance.now();
    const solution = await transfer.solve(picture.image, palette.image);
    await transfer.draw(strength);
    shown = settings;
    canvas.classList.toggle("transparent", !picture.isOpaque);
    status.textContent = summarize(solution, performance.now() - start);
  }

  async function redraw(settings: Settings): Promise<void> {
    await transfer.draw(settings.strength);
    shown = settings;
  }

  async function saveResult({ picture, strength }: Settings): Promise<void> {
    toSave = undefined;
    status.textContent = await save(transfer, picture, strength, (share) => {
      if (task?.label === "Saving…") task.share = share;
      showState();
    });
    status.scrollIntoView({ block: "nearest" });
  }

  /** Changes that come while the worker is busy merge, so a dragged slider never builds a queue. */
  function startTask(): Task | undefined {
    const settings = wanted();
    if (toSave) return { label: "Saving…", done: saveResult(toSave) };
    if (!isSolved()) return { label: "Matching colours…", done: solve(settings) };
    if (shown?.strength !== settings.strength) return { label: "Drawing…", done: redraw(settings) };
    return undefined;
  }

  function showState(): void {
    const file = source.opening ?? target.opening;
    const label = file ? `Opening “${file.name}”…` : task?.label;
    const percent = !file && task?.share ? ` ${Math.round(100 * task.share)}%` : "";
    activity.textContent = (label ?? "") + percent;
    result.ariaBusy = String(label !== undefined);
    // The file would land in a slot that it was not meant for.
    swapButton.disabled = file !== undefined;
    saveButton.disabled = file !== undefined || !isSolved();
  }

  async function update(): Promise<void> {
    if (!task) {
      warn(alert, "");
      try {
        while ((task = startTask())) {
          showState();
          await task.done;
        }
      } catch (error) {
        task = shown = toSave = undefined;
        status.textContent = "";
        warn(alert, `${messageOf(error)} If it happens again, reload the page.`);
      }
    }
    showState();
  }

  acceptDrops(slots);
  slider.addEventListener("input", () => void update());
  swapButton.addEventListener("click", () => {
    [source.picture, target.picture] = [target.picture, source.picture];
    void update();
  });
  saveButton.addEventListener("click", () => {
    if (task?.label !== "Saving…") toSave = wanted();
    void update();
  });
  void update();
}
