import type { AuthRequest } from "@cloudflare/workers-oauth-provider";
import { SCOPES, type Scope } from "../caller.ts";
import type { Config } from "../config.ts";
import type { UpstreamTokens } from "../identity/oauth-client.ts";
import { randomSecret, seal } from "../secrets.ts";
import type { Records } from "../store/records.ts";
import { DAY, MINUTE, SECOND } from "../time.ts";
import type { Custody } from "./custody.ts";
import type { GrantBook } from "./grant-book.ts";
import { IDLE_LIMIT, oauthError, type Provider, providerOn, type TokenForm } from "./provider.ts";
import { type Issued, RefreshReplays } from "./refresh-replays.ts";
import { encodeUser, namedByToken } from "./tokens.ts";
import type { UserStore } from "./user-store.ts";

const CODE_LIFETIME = 10 * MINUTE;

/** What the user agreed to on the consent screen. */
export interface Consent {
  request: AuthRequest;
  scopes: Scope[];
  name: string;
  verifiedDomain?: string;
}

/** What a token opens. */
export interface Pass {
  grant: string;
  key: string;
  scopes: readonly Scope[];
  expiresAt: number;
}

/** Encrypted by the provider under each of the grant's tokens: the only place where the grant's key is kept. */
interface Props {
  version: 1;
  key: string;
}

export interface GrantParts {
  config: Config;
  user: string;
  records: Records;
  book: GrantBook;
  custody: Custody;
}

/** The provider's work for one user. Each grant's requests run one at a time, which makes codes single-use and refreshes safe. */
export class AppGrants {
  readonly #parts: GrantParts;
  readonly #store: UserStore;
  readonly #provider: Provider;
  readonly #replays: RefreshReplays;
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(parts: GrantParts, store: UserStore) {
    this.#parts = parts;
    this.#store = store;
    this.#provider = providerOn(parts.config, store);
    this.#replays = new RefreshReplays(parts.records);
  }

  /** Makes a grant, and returns the URL that takes its code to the client. */
  async authorize({ request, scopes, name, verifiedDomain }: Consent, tokens: UpstreamTokens) {
    const { user, book } = this.#parts;
    const props: Props = { version: 1, key: randomSecret() };
    if (!verifiedDomain) await this.#store.keepClient(request.clientId, Date.now() + IDLE_LIMIT + DAY);
    const { redirectTo } = await this.#provider.api.completeAuthorization({
      request,
      userId: encodeUser(user),
      scope: scopes,
      metadata: { version: 1 },
      props,
      revokeExistingGrants: false,
    });
    const id = String(namedByToken(String(new URL(redirectTo).searchParams.get("code")))?.grant);
    book.add({
      id,
      client: request.clientId,
      name,
      scopes,
      app: { redirectUri: request.redirectUri, verifiedDomain },
      isPending: true,
      sealed: seal(props.key, id, tokens),
      connectedAt: Date.now(),
      expiresAt: Date.now() + CODE_LIFETIME,
      writes: [],
    });
    return redirectTo;
  }

  /** Answers a token or revocation request that names grant `id`. */
  token(id: string, form: TokenForm) {
    return this.#inTurn(id, async () => {
      if (form.grant_type === "refresh_token") return this.#refresh(id, form);
      if (!form.grant_type) return this.#revoke(id, form);
      // The provider would revoke the grant, which signs out the client that redeemed the code first.
      if (this.#parts.book.get(id)?.isPending) return this.#issue(id, form);
      return oauthError(400, "invalid_grant", "This code has expired or was already used. Sign in again.");
    });
  }

  async unwrap(accessToken: string): Promise<Pass | undefined> {
    const token = await this.#provider.api.unwrapToken<Props>(accessToken);
    if (!token) return undefined;
    const scopes = SCOPES.filter((scope) => token.scope.includes(scope));
    return { grant: token.grantId, key: token.grant.props.key, scopes, expiresAt: token.expiresAt * SECOND };
  }

  /** Deletes the provider's records of a grant that has ended. */
  forget(id: string) {
    const name = `${encodeUser(this.#parts.user)}:${id}`;
    this.#store.forget(`grant:${name}`);
    this.#store.forget(`token:${name}:`);
    this.#replays.forget(id);
  }

  async #refresh(id: string, form: TokenForm) {
    const replay = this.#replays.find(id, form);
    if (!replay) return this.#issue(id, form);
    if (replay.assertion !== form.client_assertion) {
      // Each signed assertion is new. Revoking nothing has the provider check it.
      const check = await this.#provider.token({ ...form, grant_type: "", token: "none" });
      if (!check.ok) return check;
    }
    return Response.json(replay.issued);
  }

  async #issue(id: string, form: TokenForm) {
    const { book, custody } = this.#parts;
    const response = await this.#provider.token(form);
    if (!response.ok) return response;
    const issued = await response.json<Issued>();
    const pass = await this.unwrap(issued.access_token);
    const grant = book.get(id);
    if (!grant || !pass) {
      // It ended while the provider was at work, and the provider has just written it back.
      this.forget(id);
      return oauthError(400, "invalid_grant", "This connection has ended. Sign in again.");
    }
    if (form.grant_type === "refresh_token") this.#replays.remember(id, form, issued);
    book.extend(id);
    custody.keepAlive(id, pass.key);
    if (!grant.app?.verifiedDomain) await this.#store.keepClient(grant.client, Date.now() + IDLE_LIMIT + DAY);
    return Response.json(issued);
  }

  // The provider has no revocation hook, so what it deleted shows what was revoked.
  async #revoke(id: string, form: TokenForm) {
    const wasAccessToken = await this.unwrap(String(form.token));
    const response = await this.#provider.token(form);
    if (wasAccessToken && !(await this.unwrap(String(form.token)))) this.#replays.forget(id);
    const { user, book } = this.#parts;
    if (book.get(id)?.app && !(await this.#store.get(`grant:${encodeUser(user)}:${id}`)))
      book.end(id, "client_revoked");
    return response;
  }

  // By grant, not by user: a request may wait ten seconds for its client's metadata document.
  #inTurn<Value>(id: string, work: () => Promise<Value>) {
    const result = Promise.resolve(this.#queues.get(id)).then(work);
    const last: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#queues.get(id) === last && this.#queues.delete(id));
    this.#queues.set(id, last);
    return result;
  }
}
