import { Refusal } from "../caller.ts";
import { ENGINE_ROOT, engine } from "../connections/valuaid/engine.ts";
import { perform } from "../mcp/perform.ts";
import { digest } from "../secrets.ts";
import { fileTooLarge, invalidInput, ToolError } from "../toolkit/errors.ts";
import { namedType, pictureType, sniffedType, toUpload } from "../toolkit/file-types.ts";
import { type Incoming, receiveFile } from "../toolkit/receive.ts";
import { type AgentParts, Call } from "./call.ts";
import { deadLink, keyScopeOf } from "./upload-links.ts";

/** What a request says about the file that it brings. */
export interface Offer {
  kind?: "picture" | "document";
  name?: string;
  type?: string;
  idempotencyKey?: string;
}

export interface LinkFailure {
  error: string;
  message: string;
  retryAfter?: number;
  headers?: Record<string, string>;
}

// After these the engine may have the file all the same, so it keeps its place on the link.
const OUTCOME_UNKNOWN = ["timeout", "unreachable", "upstream_failed", "reply_too_large"];

export function failureOf(thrown: unknown, headers?: LinkFailure["headers"]): { failure: LinkFailure } {
  let error = thrown;
  if (thrown instanceof Refusal) {
    error =
      thrown.reason === "unavailable"
        ? new ToolError("busy", "ValuAid's sign-in service is away.", 5)
        : deadLink("link_revoked");
  }
  if (!(error instanceof ToolError)) throw error;
  return { failure: { error: error.code, message: error.message, retryAfter: error.retryAfter, headers } };
}

/** All that a link reveals. */
export async function describeLink({ links }: AgentParts, code: string) {
  try {
    const { target, filesLeft } = await links.open(code);
    if (filesLeft() === 0) throw deadLink("link_used_up");
    const { title, question_id } = target;
    return {
      link: { title, answersQuestion: Boolean(question_id), keyScope: keyScopeOf(target), filesLeft: filesLeft() },
    };
  } catch (error) {
    return failureOf(error);
  }
}

export async function uploadThroughLink(parts: AgentParts, code: string, offer: Offer, body: Incoming) {
  const { config, links } = parts;
  let call: Call | undefined;
  try {
    const link = await links.open(code);
    call = new Call(parts, link.caller);
    const chunks = await receiveFile(body, config.MAX_FILE_BYTES, call.memory);
    if (!chunks) throw fileTooLarge(body.size, config.MAX_FILE_BYTES);
    call.start = Date.now();
    const { kind, file } = await identify(chunks, offer);
    const { item_id } = link.target;
    const key =
      offer.idempotencyKey ?? digest(JSON.stringify([item_id, digest(...chunks), file.name, file.type, kind]));
    const { question_id, undo } = link.reserve(key);
    const action = { name: `upload_${kind}`, access: "write", baseUrl: config.ENGINE_API_URL + ENGINE_ROOT } as const;
    await perform(
      call,
      action,
      () =>
        ({ http }) =>
          engine.addFile(http, key, item_id, `${kind}s`, { question_id }, file),
    ).catch((error) => {
      if (!OUTCOME_UNKNOWN.includes(error.code)) undo();
      throw error;
    });
    return { stored: { kind, filename: file.name, files_left: link.filesLeft() } };
  } catch (error) {
    return failureOf(error, call?.headers);
  } finally {
    call?.memory.release();
  }
}

async function identify(chunks: Uint8Array[], offer: Offer) {
  if (chunks.length === 0) throw invalidInput("The file is empty.");
  const type = namedType([offer.type], offer.name) ?? (await sniffedType(chunks));
  if (!type) {
    throw new ToolError(
      "unknown_type",
      "Neither the name nor the content shows what type of file this is. Give it an extension or a Content-Type.",
    );
  }
  const kind = offer.kind ?? (type.startsWith("image/") ? "picture" : "document");
  return { kind, file: toUpload(chunks, kind === "picture" ? pictureType(type) : type, offer.name) };
}
