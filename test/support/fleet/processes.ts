import fs from 'node:fs';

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
