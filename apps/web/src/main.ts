import { setUpBench } from "./bench/panel.js";
import { setUpConformance } from "./conformance/panel.js";
import { find, messageOf } from "./dom.js";
import { connectTransfer, setUpTransfer } from "./transfer/panel.js";
import type { Backend, Engine } from "./workers/backends.js";

const TITLES = { webgpu: "WebGPU", wasm: "WebAssembly", cpu: "JavaScript" } satisfies Record<
  Backend,
  string
>;

const asked = new URLSearchParams(location.search).get("backend");
const wanted = (Object.keys(TITLES) as Backend[]).find((backend) => backend === asked);
const badge = find(document, "#device", HTMLElement);

function showBadge(state: "good" | "slow" | "failed", title: string, detail: string): void {
  badge.className = state;
  find(badge, "strong", HTMLElement).textContent = title;
  find(badge, "span", HTMLElement).textContent = detail;
}

function offer(backend: Backend): void {
  const link = { textContent: `Try ${TITLES[backend]}`, href: `?backend=${backend}` };
  Object.assign(find(badge, "a", HTMLAnchorElement), link);
}

function showDevice({ backend, info: { name, kind }, obstacle }: Engine): void {
  if (backend === "webgpu") {
    const detail = kind === "gpu" ? "A hardware adapter." : "A software adapter, on the CPU.";
    showBadge(kind === "gpu" ? "good" : "slow", `WebGPU on ${name}`, detail);
    return offer("wasm");
  }
  const reason = obstacle ?? (wanted ? "" : "WebGPU has only a software adapter, which is slower.");
  showBadge("slow", name, `${reason} The same kernels run on the CPU.`);
  if (!obstacle) offer("webgpu");
}

async function main(): Promise<void> {
  const section = (id: string): HTMLElement => find(document, `#${id}`, HTMLElement);
  const transfer = await connectTransfer(section("transfer"), wanted);
  const engine = await transfer.describe();
  showDevice(engine);
  setUpTransfer(section("transfer"), transfer);
  setUpConformance(section("conformance"), engine);
  setUpBench(section("bench"), engine);
  find(document, "main", HTMLElement).inert = false;
}

main().catch((error: unknown) => {
  showBadge("failed", "gpuarray could not start", messageOf(error));
  if (wanted !== "cpu") offer("cpu");
});
