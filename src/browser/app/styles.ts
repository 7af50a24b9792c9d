import { baseStyles } from "../../ui/styles/base.ts";
import { uploadStyles } from "../../ui/styles/upload.ts";

export const styles = `${baseStyles}${uploadStyles}
main { padding: 1.1rem 1.25rem 1.25rem; border: 1px solid var(--line); border-radius: .9rem; background: var(--card); }
h1 { font-size: 1.4rem; }
.brand { font-size: 1rem; }
.figure { color: var(--brand); font: 500 clamp(2rem, 10vw, 2.75rem)/1.1 var(--serif); font-variant-numeric: lining-nums; }
.range { font-size: 1.05rem; }
.ruled { padding-top: 1rem; border-top: 1px solid var(--line); }
.prose { white-space: pre-line; }
.list { display: grid; gap: .35rem; padding-inline-start: 1.25rem; }
.list bdi { vertical-align: top; }
.facts .facts { font-size: inherit; }
.facts .facts .facts { display: block; }
.facts .facts .facts dd { padding-inline-start: .6rem; }
@media (max-width: 30rem) { .facts .facts { display: block; } .facts .facts dd { padding-inline-start: .6rem; } }
`;
