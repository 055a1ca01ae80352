import type { FileServer, TreeFile } from '@saltern/contracts';
import { warningAt, type Place, type Problem } from '@saltern/diagnostics';

const KINDS = ['modules', 'states', 'grains'] as const;

export type ExtensionKind = (typeof KINDS)[number];

/** `_states/consul.js` is the source named `consul`, of the kind `states`. */
export interface Source {
  readonly kind: ExtensionKind;
  readonly name: string;
  readonly file: TreeFile;
}

export interface Survey {
  readonly sources: readonly Source[];
  /** One for each file of code that is not loaded, such as Python. */
  readonly warnings: readonly Problem[];
}

/** Files in subfolders, and those whose names start with `_`, are helpers. Editors leave hidden ones. */
const SOURCE = /^_\w+\/([^/_.][^/.]*)\.m?js$/;
const PYTHON = /\.pyx?$/;
const OTHER_CODE = /^_\w+\/[^/.][^/]*(?<!\.d)\.(cjs|[cm]?ts|pyc|so|zip)$/;
const MISNAMED = /^_\w+\/[^/_.][^/]*\.m?js$/i;

const surveys = new WeakMap<FileServer, Map<string, Survey>>();

/** Lists the extension folders, and runs nothing. A later environment's file replaces an earlier one's. */
export function surveyTree(files: FileServer, environments: readonly string[]): Survey {
  const known = surveys.get(files) ?? new Map<string, Survey>();
  const key = environments.join('\0');
  const survey = known.get(key) ?? list(files, environments);
  surveys.set(files, known.set(key, survey));
  return survey;
}

export const isEmpty = ({ sources, warnings }: Survey): boolean => sources.length + warnings.length === 0;

function list(files: FileServer, environments: readonly string[]): Survey {
  const sources = new Map<string, Source>();
  const warnings: Problem[] = [];
  for (const env of environments) {
    for (const kind of KINDS) {
      for (const file of filesIn(files, `_${kind}`, env)) {
        const name = SOURCE.exec(file.path)?.[1];
        if (name === undefined) {
          if ([PYTHON, OTHER_CODE, MISNAMED].some((code) => code.test(file.path))) warnings.push(notLoaded(file));
          continue;
        }
        const earlier = sources.get(`${kind}.${name}`)?.file;
        if (earlier?.env === env) warnings.push(hiddenBy(file, earlier));
        sources.set(`${kind}.${name}`, { kind, name, file });
      }
    }
  }
  return { sources: [...sources.values()], warnings };
}

function filesIn(files: FileServer, folder: string, env: string): TreeFile[] {
  if (!(files.hasFolder?.(folder, env) ?? files.folders(env).includes(folder))) return [];
  const paths = files.files(env).filter((path) => path.startsWith(`${folder}/`));
  return paths.flatMap((path) => files.find(path, env) ?? []);
}

export const startOf = ({ shownAs }: TreeFile): Place => ({ path: shownAs, line: 1, column: 1 });

function notLoaded(file: TreeFile): Problem {
  const [{ path }, start] = [file, startOf(file)];
  if (PYTHON.test(path)) {
    const hint = 'Port it to JavaScript, as docs/extensions.md shows.';
    return warningAt(start, 'python-extension', `${path} is not loaded, because Saltern runs no Python`, { hint });
  }
  const hint = 'An extension is an ES module named NAME.js or NAME.mjs, with no dot in NAME.';
  return warningAt(start, 'foreign-extension', `${path} is not loaded`, { hint });
}

function hiddenBy(winner: TreeFile, file: TreeFile): Problem {
  const message = `${file.path} is not loaded, because ${winner.path} has the same name`;
  return warningAt(startOf(file), 'foreign-extension', message, { hint: 'Delete or rename one of them.' });
}
