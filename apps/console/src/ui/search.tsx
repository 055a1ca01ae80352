export function Search({ label, onSearch }: { label: string; onSearch: (text: string) => void }) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      onInput={(event) => onSearch(event.currentTarget.value.trim().toLowerCase())}
    />
  );
}

export const matches = (search: string, ...texts: readonly string[]) =>
  texts.some((text) => text.toLowerCase().includes(search));
