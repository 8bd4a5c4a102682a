import { randomUUID } from "node:crypto";
import fs from "node:fs";

/** Other processes see the old file or the new one, never a part of either. */
export function writeWhole(file: string, contents: Uint8Array | string): void {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    fs.writeFileSync(draft, contents);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
