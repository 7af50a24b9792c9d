import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { InitializeRequestSchema, type JSONRPCMessage, type JSONRPCRequest } from "@modelcontextprotocol/sdk/types.js";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
import { INVALID_PARAMS } from "@modelcontextprotocol/server";
import { SERVER } from "../about.ts";
import type { Exchange } from "./exchange.ts";
import { answerDirectly, CAPABILITIES, isServed } from "./methods.ts";
import { type Reply, rpcError } from "./wire.ts";

/** Serves 2024-11-05 and the 2025 revisions: one SDK v1 server, for any number of clients at once. */
export class LegacyServer {
  // The default validator compiles code, which takes milliseconds and is never needed here.
  readonly server = new Server(SERVER, {
    capabilities: CAPABILITIES,
    jsonSchemaValidator: new CfWorkerJsonSchemaValidator(),
  });
  readonly #pending = new Map<unknown, (reply: JSONRPCMessage) => void>();
  readonly #transport: Transport = {
    start: async () => {},
    close: async () => {},
    send: async (reply) => this.#pending.get("id" in reply && reply.id)?.(reply),
  };
  #lastId = 0;

  /** The server takes messages as soon as this returns. */
  connect() {
    void this.server.connect(this.#transport);
    return this;
  }

  answer(request: JSONRPCRequest, exchange: Exchange) {
    return isServed(request.method) ? answerDirectly(request, exchange) : this.#askServer(request, exchange);
  }

  async #askServer(request: JSONRPCRequest, { view }: Exchange): Promise<Reply> {
    const isHandshake = request.method === "initialize";
    if (isHandshake && !InitializeRequestSchema.safeParse(request).success)
      return rpcError(
        200,
        INVALID_PARAMS,
        "initialize needs protocolVersion, capabilities and clientInfo.",
        request.id,
      );
    // Clients choose their ids, and two may choose the same one.
    const id = ++this.#lastId;
    const reply = await new Promise<JSONRPCMessage>((resolve) => {
      this.#pending.set(id, resolve);
      this.#transport.onmessage?.({ ...request, id });
    });
    this.#pending.delete(id);
    if (isHandshake && "result" in reply) reply.result.instructions = view.instructions;
    return { status: 200, body: JSON.stringify({ ...reply, id: request.id }) };
  }
}
