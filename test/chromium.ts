import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { required } from "./report-backends.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

const executablePath =
  process.env.GPUARRAY_CHROMIUM ??
  process.env.PATH.split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find(existsSync);

export const hasChromium = executablePath !== undefined;

if (!hasChromium) {
  const advice =
    "Install Chromium (apt install chromium), or set GPUARRAY_CHROMIUM to Chrome's path.";
  if (required.includes("chromium")) throw new Error(`Chromium is required. ${advice}`);
  process.stderr.write(`Skipped chromium: ${advice}\n`);
}

const FLAGS = {
  // Unless the compositor is on SwiftShader too, drawing to a canvas loses the device.
  webgpu: [
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
  ],
  none: ["--disable-features=WebGPUService"],
};

/** A list of Vulkan drivers that was meant for Node must not hide Chromium's own. */
const env = { ...process.env, VK_DRIVER_FILES: undefined };

export const launchChromium = (gpu: keyof typeof FLAGS) =>
  chromium.launch({ executablePath, args: FLAGS[gpu], env });
