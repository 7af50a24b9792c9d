import { sentenceCase } from "../../ui/format.ts";

export type Fields = Record<string, unknown>;

const maxDepth = 4;
const maxEntries = 20;
const maxText = 2000;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isBlank = (value: unknown) =>
  value === undefined || value === null || value === "" || (typeof value === "object" && !Object.keys(value).length);

/** Shows any JSON value as text, and says where it leaves something out. */
export function Data({ value, depth = 0 }: { value: unknown; depth?: number }) {
  if (isBlank(value)) return null;
  if (typeof value !== "object") {
    const text = typeof value === "boolean" ? (value ? "Yes" : "No") : String(value);
    return <bdi class="prose">{text.length > maxText ? `${text.slice(0, maxText)}…` : text}</bdi>;
  }
  if (depth === maxDepth) return <span class="soft">More detail: ask in the chat.</span>;

  const entries = Object.entries(value as object).filter(([, entry]) => !isBlank(entry));
  const shown = entries.slice(0, maxEntries);
  if (shown.length === 0) return null;
  return (
    <div>
      {Array.isArray(value) ? (
        <ul class="list">
          {shown.map(([index, entry]) => (
            <li key={index}>
              <Data value={entry} depth={depth + 1} />
            </li>
          ))}
        </ul>
      ) : (
        <dl class="facts">
          {shown.flatMap(([name, entry]) => [
            <dt key={`name ${name}`}>{sentenceCase(name)}</dt>,
            <dd key={`value ${name}`}>
              <Data value={entry} depth={depth + 1} />
            </dd>,
          ])}
        </dl>
      )}
      {entries.length > maxEntries && <p class="soft">And {entries.length - maxEntries} more: ask in the chat.</p>}
    </div>
  );
}
