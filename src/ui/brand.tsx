export const Brand = () => (
  <span class="brand">
    <svg viewBox="0 0 24 24" aria-hidden="true">
      <path
        fill="currentColor"
        fill-rule="evenodd"
        d="M13 1h8a2 2 0 0 1 2 2v8l-11.6 11.6a2 2 0 0 1-2.8 0l-7.2-7.2a2 2 0 0 1 0-2.8zm4.5 3.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4z"
      />
    </svg>
    ValuAid
  </span>
);
