import path from 'node:path/posix';
import type { FileServer, TreeFile } from '@saltern/contracts';
import { didYouMean, type Span } from '@saltern/diagnostics';
import type { LoadedTemplate, Loader, Syntax } from '@saltern/jinja';
import { andThen, toDict, type Eventually } from '@saltern/python';
import { decodeSource } from '../source/decode.js';
import { readSource } from '../source/read.js';
import { compileTemplate } from './environment.js';

export interface LoaderOptions {
  readonly files: FileServer;
  readonly env: string;
  readonly syntax: Partial<Syntax>;
  readonly secret: boolean;
  /** The file that the render starts from, if it is in the tree. */
  readonly root?: TreeFile;
  /** The `tpldir` that the render starts with. */
  readonly folder?: string;
}

const isRelative = (name: string) => /^\.\.?(?:\/|$)/.test(name);

/** Finds the templates that one render imports. */
export class TreeLoader implements Loader {
  private readonly loaded = new Map<string, Eventually<LoadedTemplate>>();
  /** The folder of each file that has been loaded, by the name that its spans carry. */
  private readonly folders = new Map<string, string>();
  /** Salt resolves `./` against the folder of whichever template it last loaded by a full name. */
  private folder: string | undefined;

  constructor(private readonly options: LoaderOptions) {
    this.folder = options.folder;
    if (options.root) this.folders.set(options.root.shownAs, path.dirname(options.root.path));
  }

  load(name: string, from: Span): Eventually<LoadedTemplate | undefined> {
    const known = this.loaded.get(name);
    if (known) return known;
    if (!isRelative(name)) return this.loadAs(name, this.find(name));
    const asSaltWould = this.folder === undefined ? undefined : this.find(path.join(this.folder, name));
    if (asSaltWould) return this.loadAs(name, asSaltWould);
    // Where Salt finds nothing, the name can only have meant the folder of the file that it is written in.
    const beside = this.besideImporter(name, from);
    return isRelative(beside) ? undefined : this.load(beside, from);
  }

  hint(name: string, from: Span): string | undefined {
    const { files, env } = this.options;
    const beside = this.besideImporter(name, from);
    if (name.startsWith('salt://')) return `Leave out 'salt://': a template is named by its path in the tree.`;
    if (!isRelative(name) && this.find(beside)) return `Did you mean '${beside}'? Names start at the root of the tree.`;
    return didYouMean(isRelative(name) ? beside : name, files.files(env));
  }

  private besideImporter(name: string, from: Span): string {
    return path.join(this.folders.get(from.file.path) ?? '.', name);
  }

  private find(name: string): TreeFile | undefined {
    return this.options.files.find(name, this.options.env);
  }

  private loadAs(name: string, file: TreeFile | undefined): Eventually<LoadedTemplate> | undefined {
    if (!file) return undefined;
    const { syntax, secret } = this.options;
    const own = path.dirname(file.path);
    this.folders.set(file.shownAs, own);
    const tpldir = (this.folder = isRelative(name) ? (this.folder ?? own) : own);
    const tpldot = tpldir === '.' && !isRelative(name) ? '' : tpldir.replaceAll('/', '.');
    const loaded = andThen(readSource(file), (bytes) => ({
      template: compileTemplate(decodeSource(bytes, file.shownAs, secret), syntax),
      globals: toDict({ tplfile: name, tpldir, tpldot }),
    }));
    this.loaded.set(name, loaded);
    return loaded;
  }
}
