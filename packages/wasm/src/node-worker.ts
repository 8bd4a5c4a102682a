import { parentPort } from "node:worker_threads";
import { obeying } from "./worker/commands.js";

parentPort?.on(
  "message",
  obeying((reply, transfer) => parentPort?.postMessage(reply, transfer)),
);
