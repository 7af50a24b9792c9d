import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { InitializeRequestSchema, type JSONRPCMessage, type JSONRPCRequest } from "@modelcontextprotocol/sdk/types.js";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
import { INVALID_PARAMS } from "@modelcontextprotocol/server";
import { SERVER } from "../about.ts";
import type { Exchange, RpcError } from "./exchange.ts";
import { CAPABILITIES, handle, isServed } from "./methods.ts";
import type { Reply } from "./wire.ts";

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

  async answer(request: JSONRPCRequest, exchange: Exchange): Promise<Reply> {
    const { id, method } = request;
    // Our own methods go straight to their handlers. The SDK would only check the message again, at a tenth of a call's CPU time.
    const reply = await (isServed(method)
      ? handle(method, exchange).then(
          (result) => ({ result }),
          ({ code, message, data }: RpcError) => ({ error: { code, message, data } }),
        )
      : this.#askServer(request, exchange));
    return { status: 200, body: JSON.stringify({ jsonrpc: "2.0", ...reply, id }) };
  }

  async #askServer(request: JSONRPCRequest, { view }: Exchange) {
    const isHandshake = request.method === "initialize";
    if (isHandshake && !InitializeRequestSchema.safeParse(request).success) {
      return {
        error: { code: INVALID_PARAMS, message: "initialize needs protocolVersion, capabilities and clientInfo." },
      };
    }
    // Clients choose their ids, and two may choose the same one.
    const id = ++this.#lastId;
    const reply = await new Promise<JSONRPCMessage>((resolve) => {
      this.#pending.set(id, resolve);
      this.#transport.onmessage?.({ ...request, id });
    });
    this.#pending.delete(id);
    if (isHandshake && "result" in reply) reply.result.instructions = view.instructions;
    return reply;
  }
}
