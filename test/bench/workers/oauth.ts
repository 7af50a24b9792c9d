import { env } from "cloudflare:workers";
import { OAuthProvider } from "@cloudflare/workers-oauth-provider";

// A peer's sign-in is never timed, so it has no pages: the session comes in the query.
async function authorize(request, { OAUTH_PROVIDER: provider }) {
  const { searchParams } = new URL(request.url);
  const headers = { authorization: `Bearer ${searchParams.get("session")}` };
  const { token: jwt } = await (await fetch(`${env.VALUAID_AUTH_URL}/api/auth/token`, { headers })).json();
  const asked = await provider.parseAuthRequest(request);
  const grant = { request: asked, userId: searchParams.get("user"), scope: asked.scope, metadata: {}, props: { jwt } };
  return Response.redirect((await provider.completeAuthorization(grant)).redirectTo);
}

export const behindOAuth = (apiHandler) =>
  new OAuthProvider({
    authorizeEndpoint: "/authorize",
    tokenEndpoint: "/oauth/token",
    clientRegistrationEndpoint: "/oauth/register",
    apiRoute: "/mcp",
    apiHandler,
    defaultHandler: { fetch: authorize },
    resourceMetadata: { resource: `${env.PUBLIC_URL}/mcp` },
  });
