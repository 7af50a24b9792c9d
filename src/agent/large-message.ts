import { httpError, type Reply, tooLarge } from "../mcp/wire.ts";
import { ToolError } from "../toolkit/errors.ts";
import { parseJson } from "../toolkit/json.ts";
import type { Allowance } from "../toolkit/memory.ts";
import { type Incoming, receive } from "../toolkit/receive.ts";

// Parsed, megabytes of `[{},{},…]` take twenty times their size. Base64 holds none of these marks.
const MAX_MARKS = 100_000;

function hasTooManyValues(bytes: Buffer) {
  let marks = 0;
  for (const mark of Buffer.from(",[{")) {
    for (let at = bytes.indexOf(mark); at >= 0 && marks <= MAX_MARKS; at = bytes.indexOf(mark, at + 1)) marks++;
  }
  return marks > MAX_MARKS;
}

/** Reads and parses a body within the memory budget. Its bytes and its text are garbage once this returns. */
export async function readLarge(
  body: Incoming,
  limit: number,
  memory: Allowance,
): Promise<{ message?: unknown; refusal?: Reply }> {
  try {
    const bytes = await receive(body, limit, memory);
    if (!bytes) return { refusal: tooLarge(undefined, limit) };
    if (hasTooManyValues(bytes))
      return { refusal: httpError(413, `The limit for a message is ${MAX_MARKS} JSON values.`) };
    return { message: parseJson(new TextDecoder().decode(bytes)) };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return {
      refusal: httpError(error.code === "stalled" ? 408 : 503, error.message, {
        "retry-after": String(error.retryAfter),
      }),
    };
  }
}
