import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { InitializeRequestSchema, type JSONRPCMessage, type JSONRPCRequest } from "@modelcontextprotocol/sdk/types.js";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
import { INVALID_PARAMS } from "@modelcontextprotocol/server";
import { SERVER } from "../about.ts";
import type { Exchange } from "./exchange.ts";
import { CAPABILITIES, handle } from "./methods.ts";
import { type Reply, rpcError } from "./wire.ts";

/** Serves 2024-11-05 and the 2025 revisions: one SDK v1 server, for any number of clients at once. */
export class LegacyServer {
  // The default validator compiles code, which takes milliseconds and is never needed here.
  readonly server = new Server(SERVER, {
    capabilities: CAPABILITIES,
    jsonSchemaValidator: new CfWorkerJsonSchemaValidator(),
  });
  readonly #pending = new Map<unknown, { exchange: Exchange; settle(reply: JSONRPCMessage): void }>();
  readonly #transport: Transport = {
    start: async () => {},
    close: async () => {},
    send: async (reply) => this.#pending.get("id" in reply && reply.id)?.settle(reply),
  };
  #lastId = 0;

  /** The server takes messages as soon as this returns. */
  connect() {
    this.server.fallbackRequestHandler = ({ id, method }) =>
      handle(method, this.#pending.get(id)?.exchange as Exchange);
    void this.server.connect(this.#transport);
    return this;
  }

  async answer(request: JSONRPCRequest, exchange: Exchange): Promise<Reply> {
    const isHandshake = request.method === "initialize";
    if (isHandshake && !InitializeRequestSchema.safeParse(request).success) {
      return rpcError(
        200,
        INVALID_PARAMS,
        "initialize needs protocolVersion, capabilities and clientInfo.",
        request.id,
      );
    }
    // Clients choose their ids, and two may choose the same one.
    const id = ++this.#lastId;
    const { promise, resolve } = Promise.withResolvers<JSONRPCMessage>();
    this.#pending.set(id, { exchange, settle: resolve });
    this.#transport.onmessage?.({
      jsonrpc: "2.0",
      id,
      method: request.method,
      params: isHandshake ? request.params : undefined,
    });
    const reply = await promise;
    this.#pending.delete(id);
    if (isHandshake && "result" in reply) reply.result.instructions = exchange.view.instructions;
    return { status: 200, body: JSON.stringify({ ...reply, id: request.id }) };
  }
}
