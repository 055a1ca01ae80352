import path from 'node:path';
import { execute, REPOSITORY } from './saltern.js';

/** Packs what is in dist/ now. Building again would replace files under the tests that run meanwhile. */
export async function pack(folder: string): Promise<{ tarball: string; files: string[] }> {
  const words = [
    'npm',
    'pack',
    '--json',
    '--ignore-scripts',
    '--foreground-scripts=false',
    '--pack-destination',
    folder,
  ];
  const { exit, stdout, stderr } = await execute([...words, '--cache', path.join(folder, 'npm-cache')], {
    cwd: REPOSITORY,
  });
  if (exit !== 0) throw new Error(`npm pack failed:\n${stderr}`);
  const [{ filename, files }] = Object.values<{ filename; files }>(JSON.parse(stdout));
  return { tarball: path.join(folder, filename), files: files.map((file) => file.path) };
}
