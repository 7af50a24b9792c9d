const NEVER = Number.MAX_SAFE_INTEGER;

type Row = { key: string; value: string; expires: number };

/** Expiring JSON records in a Durable Object's SQLite. Each carries its format version, for later releases to migrate by. */
export class Records {
  static readonly VERSION = 1;
  readonly #sql: SqlStorage;
  readonly #onExpiry: (at: number) => void;

  /** `onExpiry` hears when each new record will expire, so that its owner can arrange a `sweep`. */
  constructor(sql: SqlStorage, onExpiry: (at: number) => void) {
    this.#sql = sql;
    this.#onExpiry = onExpiry;
    sql.exec(
      `CREATE TABLE IF NOT EXISTS records (
         key TEXT PRIMARY KEY, version INTEGER NOT NULL, value TEXT NOT NULL, expires INTEGER NOT NULL
       ) WITHOUT ROWID;
       CREATE INDEX IF NOT EXISTS records_by_expiry ON records (expires)`,
    );
  }

  get<Value>(key: string): Value | undefined {
    const [row] = this.#sql.exec<Row>("SELECT value FROM records WHERE key = ? AND expires > ?", key, Date.now());
    return row && JSON.parse(row.value);
  }

  /** The live records whose keys start with `prefix`. */
  list<Value>(prefix: string) {
    const query = "SELECT key, value FROM records WHERE key >= ? AND key < ? AND expires > ?";
    return this.#read<Value>(this.#sql.exec(query, prefix, `${prefix}\u{10ffff}`, Date.now()));
  }

  put(key: string, value: unknown, expiresAt = NEVER) {
    const query = "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)";
    this.#sql.exec(query, key, Records.VERSION, JSON.stringify(value), Math.round(expiresAt));
    if (expiresAt !== NEVER) this.#onExpiry(expiresAt);
  }

  /** Changes a record's value and keeps its expiry. A record that has been deleted stays deleted. */
  update(key: string, value: unknown) {
    this.#sql.exec("UPDATE records SET value = ? WHERE key = ?", JSON.stringify(value), key);
  }

  delete(key: string) {
    this.#sql.exec("DELETE FROM records WHERE key = ?", key);
  }

  deleteAll(prefix: string) {
    this.#sql.exec("DELETE FROM records WHERE key >= ? AND key < ?", prefix, `${prefix}\u{10ffff}`);
  }

  /** Deletes the expired records and returns them. */
  sweep() {
    const now = Date.now();
    const expired = this.#read<unknown>(this.#sql.exec("SELECT key, value FROM records WHERE expires <= ?", now));
    this.purge(now);
    return expired;
  }

  /** Deletes the expired records without reading them, however many there are. */
  purge(now = Date.now()) {
    this.#sql.exec("DELETE FROM records WHERE expires <= ?", now);
    const [next] = this.#sql.exec<Row>("SELECT expires FROM records ORDER BY expires LIMIT 1");
    if (next && next.expires !== NEVER) this.#onExpiry(next.expires);
  }

  #read<Value>(rows: SqlStorageCursor<Row>) {
    return rows.toArray().map(({ key, value }) => ({ key, value: JSON.parse(value) as Value }));
  }
}
