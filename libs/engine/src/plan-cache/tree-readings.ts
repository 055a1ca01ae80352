import { HostError, type FileServer, type TreeFile } from '@saltern/contracts';
import { andThen, noteUnrepeatable } from '@saltern/python';
import { condensed } from '../sharing/fingerprint.js';
import { digest } from './plan-folder.js';

/** `file` is what `find` shows of a file, and `content` what is in it. */
type TreeQuestion =
  | readonly [kind: 'environments']
  | readonly [kind: 'files' | 'folders' | 'symlinks', env: string]
  | readonly [kind: 'file' | 'content', env: string, path: string];

export type TreeReading = readonly [question: TreeQuestion, answer: string];

const listed = (items: Iterable<unknown>) => condensed(JSON.stringify([...items]));
const described = (file: TreeFile | undefined) => JSON.stringify(file ? [file.shownAs, file.size, file.mode] : null);

/** A live tree, and all that was found out about it, the files that are not there included. */
export class WatchedTree implements FileServer {
  /** The files that were read, by the name that messages give them. */
  readonly contents = new Map<string, Uint8Array>();
  private readonly noted = new Map<string, TreeReading>();

  constructor(private readonly real: FileServer) {}

  get readings(): TreeReading[] {
    return [...this.noted.values()];
  }

  environments() {
    return this.noteList(['environments'], this.real.environments());
  }

  files(env: string) {
    return this.noteList(['files', env], this.real.files(env));
  }

  folders(env: string) {
    return this.noteList(['folders', env], this.real.folders(env));
  }

  symlinks(env: string) {
    return this.noteList(['symlinks', env], this.real.symlinks(env));
  }

  find(wanted: string, env: string): TreeFile | undefined {
    const file = this.real.find(wanted, env);
    this.note(['file', env, wanted], described(file));
    if (!file) return undefined;
    const noteContent = (hash: string) => (this.note(['content', env, wanted], hash), hash);
    const { path, shownAs, size, mode } = file;
    return {
      path,
      env: file.env,
      shownAs,
      size,
      mode,
      read: () =>
        andThen(file.read(), (bytes) => (this.contents.set(shownAs, bytes), noteContent(digest(bytes)), bytes)),
      sha256: () => andThen(file.sha256(), noteContent),
      localPath: () => (noteUnrepeatable(), file.localPath()),
    };
  }

  private noteList<T extends Iterable<unknown>>(question: TreeQuestion, items: T): T {
    // A tree lists each environment once, and templates ask in loops.
    if (!this.noted.has(JSON.stringify(question))) this.note(question, listed(items));
    return items;
  }

  /** Two answers to one question are both kept, so that a tree that was edited meanwhile never matches. */
  private note(question: TreeQuestion, answer: string): void {
    const title = JSON.stringify(question);
    const first = this.noted.get(title)?.[1] ?? answer;
    this.noted.set(first === answer ? title : title + answer, [question, answer]);
  }
}

/** The files that were read, by the name that messages give them, if the tree still gives every answer. */
export async function reread(tree: FileServer, readings: readonly TreeReading[]) {
  const contents = new Map<string, Uint8Array>();

  async function answerTo(question: TreeQuestion): Promise<string | undefined> {
    if (question.length === 1) return listed(tree.environments());
    if (question.length === 2) return listed(tree[question[0]](question[1]));
    const [kind, env, path] = question;
    const file = tree.find(path, env);
    if (kind === 'file' || !file) return described(file);
    const bytes = await file.read();
    contents.set(file.shownAs, bytes);
    return digest(bytes);
  }

  try {
    for (const [question, answer] of readings) if ((await answerTo(question)) !== answer) return undefined;
    return contents;
  } catch (error) {
    // The compile reports it, at its place.
    if (error instanceof HostError) return undefined;
    throw error;
  }
}
