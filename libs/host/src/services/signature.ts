import { compileRegex } from '@saltern/python';
import { listFolder } from '../files/index.js';
import { readSystemFile } from '../grains/index.js';

/** Whether some process has a command line that matches. Ours and our parent's may quote the pattern, and do not count. */
export function signatureIsRunning(signature: string): boolean {
  const pattern = compileRegex(signature);
  return listFolder('/proc').some((name) => {
    if (!/^\d+$/.test(name) || [process.pid, process.ppid].includes(Number(name))) return false;
    const commandLine = readSystemFile(`/proc/${name}/cmdline`)?.replaceAll('\0', ' ').trim();
    return Boolean(commandLine && pattern.search(commandLine));
  });
}
