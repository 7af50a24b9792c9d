import { createMiddleware } from "hono/factory";
import { atGate } from "../limits/address-gate.ts";
import { rateLimitHeaders } from "../limits/window.ts";
import { errorPage } from "../ui/error-page.tsx";

/** For the pages that start a sign-in: anyone can open one, and each stores a record. */
export const pageLimit = createMiddleware<{ Bindings: Env }>(async ({ req, env }, next) => {
  const limited = await atGate(env, req.raw, async (gate) => gate.count("pages"));
  if (!limited) return next();
  return errorPage({
    status: 429,
    title: "Too many sign-ins",
    message: `This page was opened ${limited.limit} times in a minute from your network.`,
    next: "Wait a minute, then reload it.",
    headers: new Headers(rateLimitHeaders(limited)),
  });
});
