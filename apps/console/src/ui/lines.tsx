const MOST_TINTED_LINES = 2000;

/** Fixed-width text with some lines tinted. The rest of a very long one is plain, so that it stays quick. */
export function Lines({ text, toneOf }: { text: string; toneOf: (line: string) => string }) {
  const lines = text.replace(/\n$/, '').split('\n');
  return (
    <pre class="lines" tabIndex={0}>
      {lines.slice(0, MOST_TINTED_LINES).map((line) => (
        <span class={toneOf(line)}>
          {line}
          {'\n'}
        </span>
      ))}
      {lines.length > MOST_TINTED_LINES && <span>{lines.slice(MOST_TINTED_LINES).join('\n')}</span>}
    </pre>
  );
}
