import type { Door } from "../caller.ts";

export interface Bearer {
  /** `gateway` and `agent` are ours; the other two are valuaid-auth's. */
  kind: "gateway" | "agent" | "jwt" | "session";
  token: string;
  door: Door;
}

/** Tells a request's token by its shape. All of ours hold a colon and valuaid-auth's never do, so even a mangled one of ours stays here. */
export function bearerOf(request: Request): Bearer | undefined {
  const token = /^bearer\s+(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (!token) return undefined;
  if (/^agent:.*:.*:/.test(token)) return { kind: "agent", token, door: "internal" };
  if (/:|%(25)*3a/i.test(token)) return { kind: "gateway", token, door: "public" };
  return { kind: /^[\w-]+\.[\w-]+\.[\w-]*$/.test(token) ? "jwt" : "session", token, door: "internal" };
}
