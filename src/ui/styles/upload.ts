/** The upload control, on its page and in a chat. */
export const uploadStyles = `
.drop { display: grid; justify-items: center; gap: .75rem; padding: 1.5rem 1rem; border: 1.5px dashed var(--edge);
  border-radius: .75rem; background: var(--well); text-align: center; }
.drop.over { border-color: var(--brand); border-style: solid; background: var(--brand-wash); }
.drop .row { justify-content: center; }
.drop label { position: relative; }
.drop label:has(:focus-visible), .switch label:has(:focus-visible) { outline: 3px solid var(--brand); outline-offset: 2px; }
@media (pointer: coarse) { .for-mouse { display: none; } }
@media not all and (any-pointer: coarse) { .for-touch { display: none; } }

.file { display: grid; grid-template-columns: 4rem 1fr auto; align-items: start; gap: .75rem; padding-block: .85rem;
  border-top: 1px solid var(--line); }
.file:last-child { border-bottom: 1px solid var(--line); }
.file .tight { gap: .35rem; justify-items: start; }
.file .clamp { -webkit-line-clamp: 2; font-weight: 600; line-height: 1.3; }
.file .toned { font-size: .9rem; }
.thumb { display: grid; place-items: center; width: 4rem; height: 4rem; overflow: hidden; border: 1px solid var(--line);
  border-radius: .5rem; background: var(--well); color: var(--soft); font: 600 .75rem var(--mono); text-transform: uppercase; }
.thumb img { width: 100%; height: 100%; object-fit: cover; }
.remove { width: 2.5rem; height: 2.5rem; margin: -.5rem -.5rem 0; padding: 0; border: 0; border-radius: 50%; background: none;
  color: var(--soft); font: 1.4rem/1 system-ui, sans-serif; cursor: pointer; }
.remove:hover { background: var(--well); }

.switch { display: inline-flex; padding: 2px; border: 1px solid var(--edge); border-radius: .55rem; }
.switch label { position: relative; padding: .45rem .65rem; border-radius: .4rem; font-size: .85rem; font-weight: 600;
  white-space: nowrap; cursor: pointer; }
.switch label:has(:checked) { background: var(--brand); color: var(--on-brand); }
.switch input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: inherit; }
@media (forced-colors: active) { .switch label:has(:checked) { border: 2px solid; } }
progress { width: 100%; accent-color: var(--brand); }
.send { position: sticky; bottom: .75rem; }
.done { padding: 1.1rem; }
`;
