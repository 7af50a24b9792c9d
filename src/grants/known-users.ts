import QuickLRU from "quick-lru";
import { digest } from "../secrets.ts";
import { readShared, writeShared } from "../store/kv.ts";

// A marker is never removed, so having seen one stays true.
const seen = new QuickLRU<string, true>({ maxSize: 10_000 });

const markerOf = (user: string) => `user:${digest(user)}`;

/** Whether a user was ever issued a token or link. Waking an agent stores data, so a name in a token is checked here first. */
export async function isKnownUser(env: Env, user: string) {
  if (seen.has(user)) return true;
  if (!(await readShared(env, markerOf(user)))) return false;
  seen.set(user, true);
  return true;
}

export async function markUser(env: Env, user: string) {
  // KV itself is asked, because the directory's copy may be all that is left of a write that failed.
  if (await env.OAUTH_KV.get(markerOf(user)).catch(() => null)) return;
  await writeShared(env, markerOf(user), JSON.stringify({ version: 1 }));
}
