// What the conformance suite and the benchmark share: a form that starts and stops a run, and its progress.
import { find, messageOf } from "./dom.js";

export interface Run {
  readonly filter: RegExp;
  /** Aborted when the run ends, for whatever reason. */
  readonly signal: AbortSignal;
  /** Awaits `step` for each name, and shows the progress with the tally that it gives. */
  readonly each: (
    names: readonly string[],
    step: (name: string, index: number) => Promise<string>,
  ) => Promise<void>;
}

/** Two runs at once would spoil the benchmark's times. */
function disableOthers(own: HTMLButtonElement, disabled: boolean): void {
  for (const button of document.querySelectorAll<HTMLButtonElement>("form button")) {
    if (button !== own) button.disabled = disabled;
  }
}

export function setUpRunForm(section: HTMLElement, perform: (run: Run) => Promise<void>): void {
  const button = find(section, "form button", HTMLButtonElement);
  const filter = find(section, "[name=filter]", HTMLInputElement);
  const bar = find(section, "progress", HTMLProgressElement);
  const status = find(section, "[role=status]", HTMLElement);
  const current = find(section, ".current", HTMLElement);
  let running: AbortController | undefined;

  function showRunning(isRunning: boolean): void {
    button.textContent = isRunning ? "Stop" : "Run";
    // Screen readers then announce the outcome, and not every step.
    status.ariaBusy = String(isRunning);
    current.textContent = "";
    disableOthers(button, isRunning);
  }

  async function start(controller: AbortController): Promise<void> {
    const { signal } = controller;
    let tally = "";
    const each: Run["each"] = async (names, step) => {
      if (names.length === 0) throw new Error(`Nothing matches "${filter.value}".`);
      bar.max = names.length;
      for (const [index, name] of names.entries()) {
        current.textContent = name;
        tally = await step(name, index);
        bar.value = index + 1;
        status.textContent = `${bar.value} of ${bar.max}: ${tally}`;
      }
    };

    find(section, ".progress", HTMLElement).hidden = false;
    bar.value = 0;
    status.textContent = "Starting…";
    status.className = "";
    showRunning(true);
    try {
      await perform({ filter: new RegExp(filter.value, "i"), signal, each });
      status.textContent = `Finished: ${tally}`;
    } catch (error) {
      if (signal.aborted) status.textContent = tally ? `Stopped: ${tally}` : "Stopped";
      else Object.assign(status, { textContent: messageOf(error), className: "error" });
    }
    controller.abort();
    running = undefined;
    showRunning(false);
  }

  find(section, "form", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    if (running) running.abort();
    else void start((running = new AbortController()));
  });
}
