import type { Child } from "hono/jsx/dom";
import { Brand } from "../../ui/brand.tsx";

export const Frame = ({ badge, children }: { badge?: { tone: string; label: string }; children: Child }) => (
  <div class="stack">
    <header class="row spread">
      <Brand />
      {badge && (
        <span class={`badge ${badge.tone}`} role="status">
          {badge.label}
        </span>
      )}
    </header>
    {children}
  </div>
);
