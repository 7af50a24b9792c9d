import { MINUTE, SECOND, within } from "../time.ts";
import { ToolError } from "./errors.ts";
import type { Allowance } from "./memory.ts";

/** A body up to this size is read without asking the memory budget, so it never waits. */
export const SMALL_BODY = 64 * 1024;

const STALL = 20 * SECOND;
const STALL_WHILE_OTHERS_WAIT = 2 * SECOND;
const MAX_TRANSFER = 10 * MINUTE;

export interface Incoming {
  stream: ReadableStream<Uint8Array> | null;
  /** From Content-Length. A hint: the bytes are counted as they come. */
  size: number | undefined;
}

export function incoming({ body, headers }: Request | Response): Incoming {
  const length = headers.has("content-encoding") ? null : headers.get("content-length");
  return { stream: body, size: length === null ? undefined : Number(length) };
}

/** The bytes of a body, or undefined as soon as it passes `limit`. */
export async function receive({ stream, size }: Incoming, limit: number, memory?: Allowance) {
  if (!stream) return Buffer.alloc(0);
  const reader = stream.getReader();
  try {
    if (size !== undefined && size > limit) return undefined;
    const chunks: Uint8Array[] = [];
    const giveUpAt = Date.now() + MAX_TRANSFER;
    let [total, taken] = [0, SMALL_BODY];
    // Stalls are timed per SMALL_BODY of progress: a timer per chunk is slow, and lets a trickle hold its memory.
    const readStep = async () => {
      for (const goal = total + SMALL_BODY; total <= goal && total <= limit; ) {
        const { done, value } = await reader.read();
        if (done) return "done";
        chunks.push(value);
        total += value.byteLength;
      }
      return "more";
    };
    for (;;) {
      const state = await (memory ? unlessStalled(readStep(), memory, giveUpAt) : readStep());
      if (total > limit) return undefined;
      if (memory && total > taken) {
        await memory.take(total - taken, Math.max(size ?? limit, total) - taken);
        taken = total;
      }
      if (state === "done") return Buffer.concat(chunks.splice(0));
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

async function unlessStalled<Value>(step: Promise<Value>, memory: Allowance, giveUpAt: number) {
  const arrival = step.catch(() => null);
  for (let waited = 0; waited < STALL && Date.now() < giveUpAt; waited += STALL_WHILE_OTHERS_WAIT) {
    const value = await within(STALL_WHILE_OTHERS_WAIT, arrival);
    if (value) return value;
    if (value === null || memory.inDemand) break;
  }
  throw new ToolError("stalled", "The file stopped arriving, and nothing was added. Send it again.", 1);
}

/** The text of a form or other small request, or undefined when it is over SMALL_BODY. */
export async function smallText(body: Incoming) {
  const bytes = await receive(body, SMALL_BODY);
  return bytes && new TextDecoder().decode(bytes);
}
