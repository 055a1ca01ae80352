import fs from 'node:fs';
import path from 'node:path';

/** Whether a process exists and is no zombie. */
export function isAlive(pid: number | string): boolean {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** Every process below `pid`, with its command line. */
export function descendantsOf(pid: number): { pid: number; command: string }[] {
  const read = (file: string): string => {
    try {
      return fs.readFileSync(`/proc/${file}`, 'utf8');
    } catch {
      return '';
    }
  };
  const pids = fs.readdirSync('/proc').map(Number).filter(Boolean);
  const parents = pids.map((each) => [each, Number(/\) \S (\d+)/.exec(read(`${each}/stat`))?.[1])]);
  const family = new Set([pid]);
  for (const member of family) for (const [child, parent] of parents) if (parent === member) family.add(child);
  family.delete(pid);
  return [...family].map((each) => ({ pid: each, command: read(`${each}/cmdline`).replaceAll('\0', ' ') }));
}

export function filesUnder(folder: string): string[] {
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => path.join(folder, name));
  return names.filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
}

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
