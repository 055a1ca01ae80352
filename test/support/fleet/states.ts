/** One host's state results from `saltern run --out json`, by state ID. */
export function byId(results: Record<string, { __id__: string }>) {
  return Object.fromEntries(Object.values(results).map((result) => [result.__id__, result]));
}

/** A `cmd.run` state. `more` holds further arguments, as in `{ require: [{ cmd: 'first' }] }`. */
export function command(id: string, text: string, more: Record<string, unknown> = {}): string {
  const args = Object.entries({ name: text, ...more }).map(
    ([name, value]) => `    - ${name}: ${JSON.stringify(value)}\n`,
  );
  return `${id}:\n  cmd.run:\n${args.join('')}`;
}
