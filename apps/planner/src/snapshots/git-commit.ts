import fs from 'node:fs';
import path from 'node:path';

function readIfThere(...parts: string[]): string | undefined {
  try {
    return fs.readFileSync(path.resolve(...parts), 'utf8').trim();
  } catch {
    return undefined;
  }
}

function gitFolderAbove(folder: string): string | undefined {
  for (let at = fs.realpathSync(folder); ; at = path.dirname(at)) {
    const git = path.join(at, '.git');
    // In a submodule or a linked work tree, `.git` is a file that names the folder.
    const linked = readIfThere(git)?.replace(/^gitdir: /, '');
    if (linked !== undefined) return path.resolve(at, linked);
    if (fs.existsSync(git)) return git;
    if (at === path.dirname(at)) return undefined;
  }
}

/** The commit checked out around a folder. Git is not run: it refuses a checkout that another user owns. */
export function gitCommitOf(folder: string): string | undefined {
  const git = fs.existsSync(folder) ? gitFolderAbove(folder) : undefined;
  if (git === undefined) return undefined;
  const head = readIfThere(git, 'HEAD') ?? '';
  const ref = /^ref: (.+)/.exec(head)?.[1];
  const common = path.resolve(git, readIfThere(git, 'commondir') ?? '.');
  const packed = () =>
    readIfThere(common, 'packed-refs')
      ?.split('\n')
      .find((line) => line.endsWith(` ${ref}`));
  const named = ref === undefined ? head : (readIfThere(common, ref) ?? packed());
  return /^[0-9a-f]{40,64}/.exec(named ?? '')?.[0];
}
