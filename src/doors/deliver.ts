import { atAgent } from "../agent/address.ts";
import type { Message } from "../agent/user-agent.ts";
import type { Answer } from "../mcp/serve.ts";

/** Hands a message to a user's agent, and tells the agent if the client goes away meanwhile. */
export async function deliver(
  { signal }: Request,
  env: Env,
  ctx: ExecutionContext,
  user: string,
  message: Omit<Message, "ticket">,
): Promise<Answer> {
  const ticket = crypto.randomUUID();
  const cancel = () => ctx.waitUntil(atAgent(env, user, (agent) => agent.cancel(ticket)));
  signal.addEventListener("abort", cancel);
  try {
    // Text is safe to send again, since every write has its idempotency key. A stream is spent.
    const retries = typeof message.body === "string" ? undefined : 0;
    const answer = await atAgent(
      env,
      user,
      (agent) => agent.message({ ...message, ticket }) as Promise<Answer | string>,
      retries,
    );
    return typeof answer === "string" ? { status: 200, body: answer } : answer;
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}
