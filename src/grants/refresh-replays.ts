import { digest, seal, unseal } from "../secrets.ts";
import type { Records } from "../store/records.ts";
import { MINUTE } from "../time.ts";
import type { TokenForm } from "./provider.ts";

const REPLAY_FOR = MINUTE;

export interface Issued {
  access_token: string;
  refresh_token: string;
}

interface Replay {
  asker: string;
  assertion: string | undefined;
  issued: Issued;
}

const askerOf = ({ client_id, client_secret, client_assertion, scope, resource }: TokenForm) =>
  digest(JSON.stringify([client_id, client_secret, Boolean(client_assertion), scope, resource]));

/** Each refresh kills the token that the one before it returned, so a repeated refresh must get the same answer. */
export class RefreshReplays {
  readonly #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  remember(grant: string, form: TokenForm, issued: Issued) {
    const token = String(form.refresh_token);
    const replay: Replay = { asker: askerOf(form), assertion: form.client_assertion, issued };
    this.#records.put(`replay/${grant}/${digest(token)}`, seal(token, grant, replay), Date.now() + REPLAY_FOR);
  }

  /** The newest answer that followed from this request, so that a straggler is not handed a token that has been spent since. */
  find(grant: string, form: TokenForm, token = String(form.refresh_token)): Replay | undefined {
    const sealed = this.#records.get<string>(`replay/${grant}/${digest(token)}`);
    const replay = sealed ? unseal<Replay>(token, grant, sealed) : undefined;
    if (replay?.asker !== askerOf(form)) return undefined;
    return this.find(grant, form, replay.issued.refresh_token) ?? replay;
  }

  forget(grant: string) {
    this.#records.deleteAll(`replay/${grant}/`);
  }
}
