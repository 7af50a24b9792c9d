import { decodeJwt } from "jose";
import * as oauth from "oauth4webapi";
import { z } from "zod";
import { type Config, oncePer } from "../config.ts";
import { HOUR, SECOND } from "../time.ts";
import { AuthUnavailable, authFetch } from "./auth-fetch.ts";
import { renewalTime, verifyJwt } from "./jwt.ts";

export interface UpstreamTokens {
  jwt: string;
  expiresAt: number;
  renewAt: number;
  refreshToken: string | undefined;
}

// Giving up on a slow refresh loses the token that it rotates, so this is far longer than any caller waits.
const REFRESH_TIMEOUT = 45 * SECOND;

/** An OAuth error from valuaid-auth, or a code of our own for a reply that cannot be used. */
export class SignInError extends Error {}

const metadata = z.looseObject({ issuer: z.string(), authorization_endpoint: z.url(), token_endpoint: z.url() });

// Read leniently, and not by oauth4webapi, which throws on any flaw: a rotated refresh token must be kept whatever else is wrong.
const field = z.string().min(1).optional().catch(undefined);
// Errors are logged and shown, and free text could quote a token.
const errorCode = z
  .string()
  .regex(/^[a-z_]{1,40}$/)
  .catch("other");
const tokenReply = z
  .object({ access_token: field, refresh_token: field, error: field.pipe(errorCode.optional()) })
  .catch({});

const userInfo = z.object({ email: field });

const discovered = oncePer((_: Config): { server?: z.output<typeof metadata>; until: number } => ({ until: 0 }));

async function discover(config: Config) {
  const cache = discovered(config);
  if (cache.until < Date.now()) {
    const fresh = await authFetch(`${config.VALUAID_AUTH_URL}/.well-known/oauth-authorization-server`)
      .then(async (response) => metadata.parse(await response.json()))
      .catch(() => undefined);
    cache.server = fresh ?? cache.server;
    if (cache.server) cache.until = Date.now() + HOUR;
  }
  if (!cache.server) throw new AuthUnavailable();
  return cache.server;
}

const redirectUri = (config: Config) => `${config.PUBLIC_URL}/callback`;

// oauth4webapi's own also escapes "-" and "_", which only a server that decodes Basic credentials can read.
const basicAuth =
  (secret: string): oauth.ClientAuth =>
  (_server, { client_id }, _body, headers) =>
    headers.set("authorization", `Basic ${btoa([client_id, secret].map(encodeURIComponent).join(":"))}`);

async function clientOf(config: Config, timeout?: number) {
  const secret = config.VALUAID_CLIENT_SECRET;
  return {
    server: (await discover(config)) as oauth.AuthorizationServer,
    client: { client_id: config.VALUAID_CLIENT_ID },
    auth: secret ? basicAuth(secret) : oauth.None(),
    options: {
      // Without `resource`, valuaid-auth issues an opaque token in place of a JWT.
      additionalParameters: { resource: config.VALUAID_RESOURCE },
      [oauth.allowInsecureRequests]: config.VALUAID_AUTH_URL.startsWith("http:"),
      [oauth.customFetch]: (url: string, init: RequestInit) => authFetch(url, init, timeout),
    },
  };
}

export async function signInUrl(config: Config, scopes: string[], verifier: string) {
  const url = new URL((await discover(config)).authorization_endpoint);
  const query = {
    response_type: "code",
    client_id: config.VALUAID_CLIENT_ID,
    redirect_uri: redirectUri(config),
    scope: scopes.join(" "),
    resource: config.VALUAID_RESOURCE,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url;
}

/** Redeems the code that a callback carries. Its `state` has been checked already. */
export async function redeemCallback(config: Config, callback: URL, verifier: string) {
  const { server, client, auth, options } = await clientOf(config);
  const response = await Promise.try(() => {
    const parameters = oauth.validateAuthResponse(server, client, callback, oauth.skipStateCheck);
    return oauth.authorizationCodeGrantRequest(
      server,
      client,
      auth,
      parameters,
      redirectUri(config),
      verifier,
      options,
    );
  }).catch((error) => {
    if (error instanceof AuthUnavailable) throw error;
    throw new SignInError(
      error instanceof oauth.AuthorizationResponseError ? errorCode.parse(error.error) : "bad_callback",
    );
  });
  const reply = await readReply(response);
  if (!reply.access_token) throw reply.error ? new SignInError(reply.error) : new AuthUnavailable();
  const identity = await verifyJwt(config, reply.access_token, [config.VALUAID_RESOURCE]);
  if (!identity) throw new SignInError("unusable_token");
  const { user, jwt, expiresAt, renewAt } = identity;
  const tokens: UpstreamTokens = { jwt, expiresAt, renewAt, refreshToken: reply.refresh_token };
  return { user, tokens };
}

/** For display only, so a failure gives undefined. Better Auth 1.7 leaves the address out of its id_tokens. */
export async function emailOf(config: Config, jwt: string) {
  try {
    const endpoint = String((await discover(config)).userinfo_endpoint);
    const response = await authFetch(endpoint, { headers: { authorization: `Bearer ${jwt}` } });
    return userInfo.parse(await response.json()).email;
  } catch {
    return undefined;
  }
}

/** One refresh request. `tokens` is `held` with whatever the reply renewed. Throws AuthUnavailable when none came. */
export async function refreshUpstream(config: Config, user: string, held: UpstreamTokens & { refreshToken: string }) {
  const { server, client, auth, options } = await clientOf(config, REFRESH_TIMEOUT);
  const response = await oauth.refreshTokenGrantRequest(server, client, auth, held.refreshToken, options);
  const { access_token, refresh_token = held.refreshToken, error } = await readReply(response);
  const { sub, exp } = claimsOf(access_token);
  const expiresAt = Number(exp) * SECOND;
  const isUsable = access_token && sub === user && expiresAt > Date.now();
  const renewed = isUsable ? { jwt: access_token, expiresAt, renewAt: renewalTime(expiresAt) } : held;
  return {
    tokens: { ...renewed, refreshToken: refresh_token },
    isRenewed: Boolean(isUsable),
    error: error ?? (access_token && !isUsable ? "unusable_token" : undefined),
    status: response.status,
    retryAfter: response.headers.get("x-retry-after") ?? response.headers.get("retry-after"),
  };
}

const readReply = async (response: Response) => tokenReply.parse(await response.json().catch(() => undefined));

// These come straight from valuaid-auth's token endpoint, so their signature adds nothing.
function claimsOf(jwt = "") {
  try {
    return decodeJwt(jwt);
  } catch {
    return {};
  }
}
