import type { CaseResult, Tier } from "@gpuarray/core/conformance";
import { create, find } from "../dom.js";
import { setUpRunForm } from "../run-form.js";
import type { Backend } from "../workers/backends.js";
import { connect } from "../workers/remote.js";
import ConformanceWorker from "./worker.js?worker";
import type { ConformanceService } from "./worker.js";

const itemFor = ({ name, status, messages }: CaseResult): HTMLElement =>
  status === "failed"
    ? create("li", {}, name, create("pre", {}, messages.join("\n")))
    : create("li", {}, `${name}: ${messages.join(", ")}`);

export function setUpConformance(section: HTMLElement, backend: Backend): void {
  const grid = find(section, ".cases", HTMLElement);
  const remarks = find(section, ".remarks", HTMLElement);

  /** Makes a list that shows once it has a case, and gives the function that adds one. */
  function addList(title: string, open: boolean): (result: CaseResult) => void {
    const list = create("ul");
    const details = create("details", { open, hidden: true }, create("summary", {}, title), list);
    remarks.append(details);
    return (result) => {
      list.append(itemFor(result));
      details.hidden = false;
    };
  }

  setUpRunForm(section, async ({ filter, signal, each }) => {
    grid.replaceChildren();
    remarks.replaceChildren();
    const tier = find(section, "[name=tier]", HTMLSelectElement).value as Tier;
    const options = { backend, tier, filter };
    const suite = await connect<ConformanceService>(new ConformanceWorker(), options, { signal });
    const names = await suite.list();
    const cells = names.map((title) => create("span", { title }));
    grid.append(...cells);

    const lists = {
      failed: addList("Failures", true),
      skipped: addList("Skipped, for what this device lacks", false),
    };
    const counts = { passed: 0, failed: 0, skipped: 0 };
    await each(names, async (name, index) => {
      const result = await suite.run(name);
      const { status } = result;
      cells[index].className = status;
      if (status !== "passed") lists[status](result);
      counts[status]++;
      return `${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped`;
    });
  });
}
