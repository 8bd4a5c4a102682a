// What a worker does with each command.
import { MARGIN, PAGE, type Command, type Reply } from "../protocol.js";
import { Runner } from "./runner.js";

type Post = (reply: Reply, transfer?: ArrayBuffer[]) => void;

/** A function with a local of type v128, which an engine without SIMD refuses. */
const PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 10, 6, 1, 4, 1, 1, 123, 11,
];

/** Engines reserve the whole address space at once, and phones refuse 4 GiB. */
function largestMemory(shared: boolean, maximum = 65_536): [WebAssembly.Memory, mostPages: number] {
  try {
    return [new WebAssembly.Memory({ initial: MARGIN / PAGE, maximum, shared }), maximum];
  } catch (error) {
    if (maximum <= 4096) throw error;
    return largestMemory(shared, maximum / 2);
  }
}

function copyOut(bytes: Uint8Array): ArrayBuffer | undefined {
  try {
    return bytes.slice().buffer;
  } catch {
    return undefined;
  }
}

export function obeying(post: Post): (command: Command) => void {
  let runner: Runner;
  let hasFailed = false;

  function obey(command: Command): void {
    switch (command.kind) {
      case "lead": {
        const { threads } = command;
        new WebAssembly.Module(Uint8Array.from(PROBE));
        const [memory, mostPages] = largestMemory(threads > 1);
        runner = new Runner(memory, 0, threads);
        return post({ kind: "ready", mostPages, memory: threads > 1 ? memory : undefined });
      }
      case "help":
        post({ kind: "ready", mostPages: 0 });
        return new Runner(command.memory, command.index).help();
      case "grow":
        return runner.grow(command.pages);
      case "write":
        return runner.bytesAt(command.address, command.bytes.length).set(command.bytes);
      case "read": {
        const value = copyOut(runner.bytesAt(command.address, command.length));
        return post({ kind: "answer", value }, value && [value]);
      }
      case "launch":
        return runner.launchAll(command.batch);
      case "release":
        return runner.forgetPrograms();
      case "startTiming":
        runner.times = [];
        return;
      case "stopTiming":
        post({ kind: "answer", value: runner.times });
        runner.times = undefined;
    }
  }

  return (command) => {
    try {
      // Whatever came next would see the failed work's results.
      if (!hasFailed) obey(command);
    } catch (error) {
      hasFailed = true;
      post({ kind: "failure", message: String(error), isOfMemory: command.kind === "grow" });
    }
  };
}
