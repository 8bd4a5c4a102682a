// What a native package does where its compiled addon is of no use. Both have the same installer.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { describeOn } from "../backends.js";
import { scratchFolder } from "../scratch-folder.js";
import { install, run } from "./npm.js";

const { core, opencl } = inject("tarballs");
const ADDON = `prebuilds/${process.platform}-${process.arch}/opencl.node`;
const NO_COMPILER = { CXX: "false" };

/** An empty project. The space in its path is one that build tools tend to trip on. */
function project() {
  const main = `
    import { openDevice } from "@gpuarray/opencl";
    console.log(await openDevice().then((device) => device.arange(3).toArray(), String));`;
  const folder = join(scratchFolder({ "a project/main.mjs": main }), "a project");
  return {
    folder,
    open: () => run(folder, ["node", "main.mjs"]),
    /** The package's tarball, once `change` has had its addon. */
    async repack(change) {
      await run(folder, ["tar", "-xzf", opencl]);
      change(join(folder, "package", ADDON));
      await run(folder, ["tar", "-czf", "changed.tgz", "package"]);
      return join(folder, "changed.tgz");
    },
  };
}

const [intact, foreign, missing] = [project(), project(), project()];

describeOn("opencl", () => {
  test("an addon that loads is not built again", async () => {
    await install(intact.folder, [core, opencl], NO_COMPILER);
    expect(existsSync(join(intact.folder, "node_modules/@gpuarray/opencl/native/build"))).toBe(
      false,
    );
    expect(await intact.open()).toBe("[ 0, 1, 2 ]\n");
  });

  test("an addon that does not load is built from source", async () => {
    const tarball = await foreign.repack((addon) => writeFileSync(addon, "for another system"));
    await install(foreign.folder, [core, tarball]);
    expect(await foreign.open()).toBe("[ 0, 1, 2 ]\n");
  });

  test("a failed build spares the install, and the error's advice mends it", async () => {
    await install(missing.folder, [core, await missing.repack(rmSync)], NO_COMPILER);
    const error = await missing.open();
    expect(error).toMatch(/^UnavailableError: The opencl addon is not built for /);

    const [, advice] = /`(.*)`/.exec(error);
    await run(missing.folder, ["sh", "-c", advice], { npm_config_ignore_scripts: "true" });
    expect(await missing.open()).toBe("[ 0, 1, 2 ]\n");
  });
});
