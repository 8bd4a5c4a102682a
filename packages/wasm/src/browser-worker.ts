import type { Command } from "./protocol.js";
import { obeying } from "./worker/commands.js";

const obey = obeying((reply, transfer) => postMessage(reply, { transfer }));
onmessage = ({ data }: MessageEvent<Command>) => obey(data);
