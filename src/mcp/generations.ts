import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/sdk/types.js";
import {
  classifyInboundRequest,
  INVALID_REQUEST,
  isJSONRPCRequest,
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { isObject, isTooDeep } from "../toolkit/json.ts";
import { MODERN_VERSION, NOT_JSON, type Reply, rpcError, type WireHeaders } from "./wire.ts";

/** Sorts a parsed body into a request of either protocol generation, or gives the reply to anything else. */
export function classify(message: unknown, wire: WireHeaders): Reply | { request: JSONRPCRequest; isModern: boolean } {
  if (message === undefined) return NOT_JSON;
  if (Array.isArray(message))
    return rpcError(400, INVALID_REQUEST, "Batches are not supported. Send one message per POST.");
  if (isTooDeep(message)) return rpcError(400, INVALID_REQUEST, "The message is nested more than 64 levels deep.");
  const version = wire.protocolVersionHeader;
  const isLegacyVersion = !version || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
  // The usual case first: the SDK would try two other schemas on it, and a failed parse is slow.
  if (isLegacyVersion && isJSONRPCRequest(message) && !(PROTOCOL_VERSION_META_KEY in (message.params?._meta ?? {}))) {
    return { request: message, isModern: false };
  }

  const id = isObject(message) && ["string", "number"].includes(typeof message.id) ? message.id : undefined;
  const route = classifyInboundRequest({ httpMethod: "POST", ...wire, body: message });
  if (route.kind === "reject") return rpcError(route.httpStatus, route.code, route.message, id, route.data);
  const request = message as JSONRPCRequest;
  // Notifications never reach a server: a cancellation would name an id that another client may be using.
  if (id === undefined || !request.method) return { status: 202, body: null };
  if (route.kind === "modern" || route.reason === "initialize") return { request, isModern: route.kind === "modern" };
  const supported = `${SUPPORTED_PROTOCOL_VERSIONS.join(", ")} or ${MODERN_VERSION}`;
  return rpcError(400, -32000, `Unsupported MCP-Protocol-Version. Use ${supported}.`, id);
}
