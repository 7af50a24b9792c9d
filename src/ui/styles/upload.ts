/** The upload control, on its page and in a chat. */
export const uploadStyles = `
.drop { display: grid; justify-items: center; gap: .75rem; padding: 1.25rem .75rem; border: 1.5px dashed var(--edge);
  border-radius: .75rem; background: var(--well); text-align: center; }
.drop.over { border-color: var(--brand); border-style: solid; background: var(--brand-wash); }
.drop .row { justify-content: center; width: 100%; max-width: 22rem; }
.drop label { position: relative; flex: 1 1 auto; max-width: 15rem; padding-inline: .75rem; }
.drop label:has(:focus-visible), .switch label:has(:focus-visible) { outline: 3px solid var(--brand); outline-offset: 2px; }
@media (pointer: coarse) { .for-mouse { display: none; } }
@media (min-width: 40rem) and (pointer: fine) { .for-touch { display: none; } }

.file { display: grid; grid-template-columns: clamp(2.5rem, 30vw - 3.25rem, 4rem) 1fr auto; grid-template-rows: auto 1fr;
  align-items: start; gap: .25rem .75rem; padding-block: .85rem; border-top: 1px solid var(--line); }
.file:last-child { border-bottom: 1px solid var(--line); }
.file .tight { grid-area: 2 / 2 / 3 / 4; gap: .35rem; justify-items: start; }
.file .clamp { -webkit-line-clamp: 2; font-weight: 600; line-height: 1.3; }
.file .toned { font-size: .9rem; }
.thumb { grid-row: span 2; display: grid; place-items: center; aspect-ratio: 1; overflow: hidden; border: 1px solid var(--line);
  border-radius: .5rem; background: var(--well); color: var(--soft); font: 600 .75rem var(--mono); text-transform: uppercase; }
.thumb img { width: 100%; aspect-ratio: 1; object-fit: cover; }
.remove { width: 2.5rem; height: 2.5rem; margin: -.6rem -.5rem; padding: 0; border: 0; border-radius: 50%; background: none;
  color: var(--soft); font: 1.4rem/1 system-ui, sans-serif; cursor: pointer; }
.remove:hover { background: var(--well); }

.switch { display: flex; width: max-content; padding: 2px; border: 1px solid var(--edge); border-radius: .55rem; }
.switch label { position: relative; padding: .45rem clamp(.3rem, 10vw - 1.7rem, .65rem); border-radius: .4rem; font-size: .85rem; font-weight: 600;
  white-space: nowrap; cursor: pointer; }
.switch label:has(:checked) { background: var(--brand); color: var(--on-brand); }
.switch input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: inherit; }
@media (forced-colors: active) { .switch label:has(:checked) { border: 2px solid; } }
progress { width: 100%; accent-color: var(--brand); }
.done { padding: 1.1rem; }
`;
