import { httpError, type Reply, tooLarge } from "../mcp/wire.ts";
import { ToolError } from "../toolkit/errors.ts";
import { parseJson } from "../toolkit/json.ts";
import type { Allowance } from "../toolkit/memory.ts";
import { type Incoming, receive } from "../toolkit/receive.ts";

// Parsed, megabytes of `[{},{},…]` take twenty times their size. Base64 holds none of these marks.
const MAX_MARKS = 100_000;
const MAX_ESCAPED = 4096;

function countMarks(text: string) {
  let marks = 0;
  for (const mark of ",[{") for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) marks++;
  return marks;
}

// One character beyond Latin-1, as in a caption, would have V8 keep all of the base64 beside it at two bytes a character.
const inOneByte = (json: string) =>
  Buffer.from(
    json.replace(/[\u0100-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    "latin1",
  ).toString("latin1");

/** Reads and parses a body within the memory budget. Its text is garbage once this returns. */
export async function readLarge(
  body: Incoming,
  limit: number,
  memory: Allowance,
): Promise<{ message?: unknown; refusal?: Reply }> {
  const decoder = new TextDecoder();
  let marks = 0;
  function keep(chunk: Uint8Array) {
    const text = decoder.decode(chunk, { stream: true });
    marks += countMarks(text);
    const isMostlyAscii = text.length !== chunk.length && text.length > chunk.length - MAX_ESCAPED;
    return isMostlyAscii ? inOneByte(text) : text;
  }
  try {
    const pieces = await receive(body, limit, keep, memory);
    if (!pieces) return { refusal: tooLarge(undefined, limit) };
    if (marks > MAX_MARKS) return { refusal: httpError(413, `The limit for a message is ${MAX_MARKS} JSON values.`) };
    return { message: parseJson(pieces.splice(0).join("")) };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return {
      refusal: httpError(error.code === "stalled" ? 408 : 503, error.message, {
        "retry-after": String(error.retryAfter),
      }),
    };
  }
}
