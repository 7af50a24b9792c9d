export const READ = "valuaid:read";
export const WRITE = "valuaid:write";
export const SCOPES = [READ, WRITE] as const;
export type Scope = (typeof SCOPES)[number];

export const DOORS = ["public", "internal"] as const;
export type Door = (typeof DOORS)[number];

/** What yields the user's JWT. */
export type Credential =
  | { kind: "grant"; grant: string; key: string }
  | { kind: "bearer"; jwt: string; expiresAt: number; sessionToken?: string };

/** What decides which tools a message may see. An anonymous message has one too. */
export interface Audience {
  door: Door;
  scopes: readonly Scope[];
  client?: string;
  /** The user typed `client` in, as an agent key's app id. */
  isClaimed?: boolean;
  /** The https origin to which this grant's code was sent. */
  redirectOrigin?: string;
}

export interface Caller extends Audience {
  user: string;
  client: string;
  credential: Credential;
}

export type RefusalReason = "unknown_token" | "dead_token" | "read_only" | "unavailable";

/** A message that cannot be served on this credential. Its door decides how that reads in HTTP. */
export class Refusal extends Error {
  readonly reason: RefusalReason;

  constructor(reason: RefusalReason) {
    super(reason);
    this.reason = reason;
  }
}

export const READ_ONLY =
  "This connection is read-only: it cannot create items, add files or answer questions. To allow that, the user reconnects ValuAid with write access ticked, or registers an agent key with full access.";
